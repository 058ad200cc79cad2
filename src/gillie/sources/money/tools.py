"""`spending`, `recurring_charges`, `find_payments` and `set_category`."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from gillie.core.actions import Action, Effect, Kind, Risk
from gillie.core.handles import Context
from gillie.core.tools import Describe, Result, Tool, tool

if TYPE_CHECKING:
    from gillie.sources.money.answers import Answers
    from gillie.sources.service import Sources

_SPENDING = (
    r"\b(?:spen[dt]|spending|expenses|expenditure|outgoings|income|cost me|my (?:\w+ )?costs"
    r"|how much money)\b|\b(?:how much|total)\b.{0,30}\b(?:went (?:out|on)|g[eo]t? through|blow"
    r"|(?:pay|paid) out)\b|花了|花费|开销|支出|消费|收入"
)
_RECURRING = (
    r"\b(?:subs|subscri(?:ptions?|bed)|memberships?|recurring|direct debits?|standing orders?)\b"
    r"|\b(?:regular|monthly|repeat\w*|ongoing) (?:payment|charge|bill|cost|outgoing)s\b"
    r"|\b(?:pay\w*|charg\w+|bill\w+|(?:come|go)\w* out|money)\b.{0,30}\b(?:(?:every|each) month|monthly"
    r"|regular\w*)\b|订阅|自动扣|续费|固定支出"
)
_PAYMENTS = (
    r"\b(?:transactions?|payments?|purchases?|(?:did|have) I pa(?:y|id)|I paid|charged?|refunds?|me back)\b"
    r"|\b(?:how much|what) (?:was|were|did) (?:the|my|that)\b.{0,30}\b(?:bill|cost|come to)\b"
    r"|\bhow much (?:was|were) (?:the|my|that|it)\b|\bbank (?:statement|account|record)|交易|账单|付了|退款"
)
_CATEGORY = r"\b(?:re)?categori[sz]e\b|\bcounts? as\b|\b(?:wrong|change the) category\b|归类|算作"


def tools(sources: Callable[[], "Sources"]) -> list[Tool]:
    def answers() -> "Answers":
        from gillie.sources.money.answers import Answers

        return Answers(sources())

    @tool(_reading("Add up your spending"), group="money", cues=_SPENDING)
    async def spending(context: Context, period: str = "", about: str = "") -> Result:
        """Add up the owner's spending by month and category. period: in the owner's own words, such as
        "last month". about: a category or a shop. Never add up yourself."""
        return await answers().spending(period, about)

    @tool(_reading("Look for recurring charges"), group="money", cues=_RECURRING)
    async def recurring_charges(context: Context) -> Result:
        """List the owner's subscriptions and other charges that come again."""
        return await answers().recurring()

    @tool(_reading("Look up payments"), group="money", cues=_PAYMENTS)
    async def find_payments(context: Context, about: str = "", period: str = "") -> Result:
        """List single bank payments, the newest first. about: a shop, a person or a category."""
        return await answers().payments(period, about)

    @tool(
        lambda context, payee, category: answers().describe(payee, category),
        verify=lambda context, action: answers().is_corrected(action),
        undo=lambda context, action: answers().take_back(action),
        group="money",
        cues=_CATEGORY,
    )
    async def set_category(context: Context, payee: str, category: str) -> Result:
        """Correct the spending category of a payee, for good. payee: its name, or one payment's id."""
        return answers().correct(context, payee, category)

    return [spending, recurring_charges, find_payments, set_category]


def _reading(summary: str) -> Describe:
    effects = (Effect(kind=Kind.READ, target="money:/"),)
    return lambda context, **arguments: Action(summary=summary, risk=Risk.READ, effects=effects)
