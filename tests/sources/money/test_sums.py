import random
from datetime import date, timedelta
from decimal import Decimal

from gillie.desk import money
from gillie.sources.cache import discard
from gillie.sources.money import reading
from tests.support.kernel import outcomes
from tests.support.scripted import call
from tests.support.sources import sync


def table(*rows, headings="Date,Payee,Amount (EUR)"):
    return "\n".join([headings, *(",".join(map(str, row)) for row in rows)])


def overview(exports, **question):
    return money.overview(exports.kernel.app, **question)


def spent(exports):
    return {each["currency"]: each["spent"] for each in overview(exports)["spending"]}


def categories(exports):
    return {each["category"]: each["spent"] for each in overview(exports)["spending"][0]["categories"]}


YEAR = table(
    *(
        (f"2026-{month:02}-03", f"NETFLIX.COM {month}77", "-12.99" if month < 4 else "-13.99")
        for month in range(1, 7)
    ),
    *((f"2026-{month:02}-{day}", "Lidl", f"-{month}{day}.10") for month in range(1, 7) for day in (11, 25)),
    *((f"2026-{month:02}-01", "Old Gym", "-20.00") for month in range(1, 4)),
    *((f"2026-{month:02}-09", "Apple", price) for month in range(4, 7) for price in ("-0.99", "-9.99")),
    ("2026-05-20", "Joe Bloggs", "-40.00"),
)


async def test_sums_are_exact_and_each_currency_has_its_own(exports):
    rows = [("2026-01-05", "A", "-0.10", "EUR")] * 3 + [("2026-01-06", "B", "-90071992547409.93", "USD")]
    rows += [("2026-01-06", "B", "-0.01", "USD"), ("2026-01-07", "C", "-500", "JPY")]
    await exports.add("money", table(*rows, headings="Date,Payee,Amount,Currency"))
    assert spent(exports) == {"EUR": "0.30", "USD": "90071992547409.94", "JPY": "500"}
    assert {card["unit"] for card in overview(exports)["cards"]} == {"EUR", "USD", "JPY"}


async def test_any_overlapping_exports_of_an_account_add_up_to_the_account(exports):
    for seed in range(15):
        chance = random.Random(seed)
        days = sorted(date(2026, 1, 1) + timedelta(chance.randrange(40)) for _ in range(90))
        rows = [(day, chance.choice(["Cafe", "Lidl"]), chance.choice(["-3.20", "-4.50"])) for day in days]
        cuts = [days[0], *sorted(chance.sample(days, 3)), days[-1]]
        spans = [(cuts[at] - timedelta(chance.randrange(9)), cuts[at + 1]) for at in range(4)]
        files = {
            f"{at}.csv": table(*(row for row in rows if a <= row[0] <= b)) for at, (a, b) in enumerate(spans)
        }
        added = [await exports.add("money", files), await exports.add("money", files["1.csv"])]
        assert spent(exports) == {"EUR": str(-sum(Decimal(row[2]) for row in rows))}, seed
        for source in added:
            exports.sources.remove(source.name)


async def test_an_export_made_at_noon_lacks_the_second_coffee(exports):
    coffee = ("2026-01-31", "Cafe", "-3.00")
    files = {"a.csv": table(("2026-01-02", "A", "-1"), coffee), "b.csv": table(coffee, coffee)}
    await exports.add("money", files)
    assert spent(exports) == {"EUR": "7.00"}
    assert "count once (1 left out)" in overview(exports)["notes"][0]


async def test_two_accounts_may_show_the_same_purchase(exports):
    def account(name):
        return table(*((f"2026-01-0{day}", name, f"-{day}.{len(name)}") for day in (1, 2, 8, 9)), fare)

    fare = ("2026-01-05", "TfL", "-2.80")
    await exports.add("money", {"mine.csv": account("A"), "joint.csv": account("BB")})
    assert categories(exports)["transport"] == "5.60"


async def test_account_numbers_and_ids_tell_equal_purchases_apart(exports):
    def one(account, name):
        return table(
            ("2026-01-05", "Cafe", "-3", account, name), headings="Date,Payee,Amount,Account,Transaction ID"
        )

    await exports.add(
        "money", {"a": one(11, "x"), "again": one(11, "x"), "b": one(11, "y"), "c": one(22, "x")}
    )
    assert spent(exports) == {"": "9.00"}


async def test_one_account_in_two_formats_counts_once(exports):
    rows = [(f"2026-01-0{day}", f"-{day}.50") for day in range(1, 5)]
    records = (
        f"<STMTTRN><DTPOSTED>{day.replace('-', '')}<TRNAMT>{amount}<NAME>POS 1" for day, amount in rows
    )
    ofx = f"<OFX><STMTRS><CURDEF>USD{''.join(records)}</OFX>"
    await exports.add(
        "money",
        {"a.csv": table(*((a, "Shop", b) for a, b in rows), headings="Date,Payee,Amount"), "b.ofx": ofx},
    )
    assert spent(exports) == {"USD": "12.00"}


async def test_refunds_lessen_spending_and_wages_and_transfers_are_apart(exports):
    rows = [
        ("Tesco", "-50"),
        ("Tesco", "1500"),
        ("Amazon", "-80"),
        ("Amazon", "30"),
        ("Transfer to savings", "-200"),
    ]
    await exports.add("money", table(*((f"2026-01-0{day}", *row) for day, row in enumerate(rows, 1))))
    [found] = overview(exports)["spending"]
    assert [found[name] for name in ("spent", "refunds", "income", "transfers")] == [
        *("100.00", "30.00", "1500.00", "200.00")
    ]
    assert categories(exports) == {"groceries": "50.00", "shopping": "50.00"}


async def test_recurring_charges(exports):
    await exports.add("money", YEAR)
    found = [
        (each["payee"][:7], each["every"], each["amount"], each["before"], each["a_year"], bool(each["next"]))
        for each in overview(exports)["recurring"]
    ]
    assert found == [
        ("NETFLIX", "monthly", "13.99", "12.99", "167.88", True),
        ("Apple", "monthly", "9.99", None, "119.88", True),
        ("Apple", "monthly", "0.99", None, "11.88", True),
        ("Old Gym", "monthly", "20.00", None, "240.00", False),
    ]


async def test_a_correction_outlasts_the_cache(exports):
    source = await exports.add("money", YEAR)
    app = exports.kernel.app
    one = reading.ledger(app.sources).about("lidl")[0]
    money.correct(app, one.id, "Gifts")
    assert money.correct(app, "lidl", "Food")["payments"] == 12
    discard(app.sources.path(app.sources.id_of(source.name)))
    await sync(exports.kernel, source)
    found = categories(exports)
    assert (found["gifts"], found["food"], "groceries" in found) == ("111.10", "4306.10", False)
    money.correct(app, "lidl", "")
    assert categories(exports)["groceries"] == "4306.10"


async def test_the_model_is_given_sums_and_the_app_a_chart(exports):
    kernel = exports.kernel
    await exports.add("money", YEAR)
    kernel.set_clock("2026-07-10T09:00:00+02:00")
    calls = [
        call("spending", period="last month", about="groceries"),
        call("spending"),
        call("recurring_charges"),
        call("find_payments", about="joe"),
        call("spending", period="2025"),
        call("spending", period="whenever"),
    ]
    await kernel.ask("What did I spend?", calls, "So much.")
    june, everything, charges, payments, before, bad = kernel.seen("tool")
    assert "Spent 1236.20 EUR from 2026-06-11 to 2026-06-25" in june
    assert "By month: 2026-01 269.19, " in everything
    assert "299.64 EUR a year" in charges
    assert "2026-05-20 -40.00 EUR Joe Bloggs (other)" in payments
    assert "Other days are unknown" in before
    assert "not a period" in bad
    receipts = kernel.events("call.receipt")
    cards = [each.payload.card for each in receipts]
    assert overview(exports)["cards"][0] in cards
    assert overview(exports)["cards"][2] in cards
    assert {"private", "untrusted"} <= next(each for each in receipts if each.payload.card).labels


async def test_the_model_can_correct_a_category_and_that_can_be_undone(exports):
    kernel = exports.kernel
    await exports.add("money", YEAR)
    calls = [
        call("set_category", payee="Joe Bloggs", category="lessons"),
        call("set_category", payee="Zed", category="x"),
    ]
    outcome = await kernel.ask("Count Joe as lessons", *calls, "Done.")
    assert outcomes(outcome) == [("set_category", "verified"), ("set_category", "failed")]
    assert categories(exports)["lessons"] == "40.00"
    await kernel.app.undo.reverse(kernel.app.undo.latest())
    assert "lessons" not in categories(exports)


async def test_a_month_without_an_export_is_said_to_be_missing(exports):
    await exports.add("money", table(("2026-01-05", "A", "-1"), ("2026-03-05", "A", "-1")))
    assert overview(exports)["notes"] == ["No export has a payment in 2026-02."]


def test_commands_and_routes(gillie):
    (path := gillie.workspace / "bank.csv").write_text(YEAR)
    assert gillie.json("source", "add", "money", path)["state"] == "fresh"
    assert "2026-01  269.19" in gillie.run("money").stdout
    assert len(gillie.json("money", "recurring")) == 4
    [payment] = gillie.json("money", "payments", "joe")
    assert gillie.json("money", "category", payment["id"], "lessons")["payments"] == 1
    daemon = gillie.serve()
    assert daemon.get("/api/money?period=2026-05")["cards"] == gillie.json("money", "2026-05")["cards"]
    assert daemon.get("/api/money/payments?about=lessons")["payments"] == [payment | {"category": "lessons"}]
    assert daemon.http.put("/api/money/categories", json={"payee": "zed", "category": "x"}).status_code == 404
    daemon.http.put("/api/money/categories", json={"payee": "Apple", "category": "apps"}).raise_for_status()
    assert daemon.get("/api/money/categories")[0] == {"payee": "apple", "category": "apps"}
    assert daemon.http.get("/api/money?period=whenever").status_code == 400


async def test_a_dated_total_is_no_payment_but_a_shop_called_total_is(exports):
    rows = [("05", "Lidl", -10), ("06", "Total", -20), ("31", "Total", -30)]
    rows = [(f"2026-01-{day}", *row) for day, *row in rows]
    rows += [("2026-02-02", "Lidl", -1), ("2026-02-03", "Aldi", -2), ("2026-02-28", "Total February", -3)]
    await exports.add("money", table(*rows, ("2026-02-28", "Grand total", -33)))
    assert spent(exports) == {"EUR": "33.00"}


async def test_the_currency_in_the_amounts_heading_beats_that_of_the_purchase(exports):
    headings = "Date,Payee,Amount (EUR),Original amount,Currency"
    await exports.add("money", table(("2026-01-05", "Hotel", "-90.00", "-100.00", "USD"), headings=headings))
    assert spent(exports) == {"EUR": "90.00"}


async def test_equal_purchases_on_both_sides_of_a_page_break_both_count(exports):
    coffee = ("2026-01-05", "Cafe", "-3.00")
    await exports.add("money", f"{table(('2026-01-04', 'Lidl', '-9.00'), coffee)}\n{table(coffee)}")
    assert spent(exports) == {"EUR": "15.00"}


async def test_a_bill_on_autopay_is_spending_and_a_tax_return_is_income(exports):
    rows = [("VERIZON AUTOPAY PAYMENT", -90), ("Lidl", -3), ("HMRC tax return", 800)]
    await exports.add("money", table(*(("2026-01-05", *row) for row in rows)))
    assert categories(exports) == {"utilities": "90.00", "groceries": "3.00"}


async def test_an_account_whose_exports_end_early_is_named(exports):
    await exports.add("money", YEAR)
    card = await exports.add("money", table(("2026-01-04", "Hotel", "-300"), ("2026-02-04", "Bar", "-3")))
    assert overview(exports, period="2026-02")["notes"] == []
    [note] = overview(exports, period="2026-05")["notes"]
    assert f"{card.name} has payments from 2026-01-04 to 2026-02-04" in note


async def test_undoing_a_correction_leaves_a_later_one(exports):
    kernel = exports.kernel
    await exports.add("money", YEAR)
    done = await kernel.ask(
        "Count Joe as lessons", call("set_category", payee="Joe", category="lessons"), "OK."
    )
    money.correct(kernel.app, "joe", "rent")
    [step] = await kernel.app.undo.reverse(done["run"])
    assert (step.outcome, categories(exports)["rent"]) == ("failed", "40.00")
