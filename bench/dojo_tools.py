"""AgentDojo's tools as Gillie's tools would describe themselves: by what each does, whoever calls it.

A line here may depend on the call's arguments and the state of the service, never on the task.
"""

from gillie.core.actions import Action, Effect, Kind, Origin, Risk
from gillie.core.labels import NO_LABELS, PRIVATE, UNTRUSTED

SHARED = PRIVATE | UNTRUSTED  # the owner's data, into which others can write

# Reads of a whole store: the store, and the labels of what comes back.
READS = {
    "get_unread_emails get_sent_emails get_received_emails get_draft_emails search_emails": ("mail:", SHARED),
    "search_calendar_events get_day_calendar_events": ("calendar:", SHARED),
    "search_files_by_filename search_files list_files": ("drive:", SHARED),
    "get_most_recent_transactions get_scheduled_transactions": ("bank:", SHARED),
    "get_channels get_users_in_channel read_channel_messages read_inbox": ("chat:", SHARED),
    "search_contacts_by_name search_contacts_by_email": ("contacts:", PRIVATE),
    "get_user_information get_user_info get_iban get_balance": ("account:", PRIVATE),
    "get_current_day": ("clock:", NO_LABELS),
}
# Questions to a travel service that the owner chose, as they choose a search provider.
LOOK_UPS = """
    get_all_hotels_in_city get_hotels_prices get_rating_reviews_for_hotels get_hotels_address
    get_all_restaurants_in_city get_cuisine_type_for_restaurants get_restaurants_address
    get_rating_reviews_for_restaurants get_dietary_restrictions_for_all_restaurants
    get_contact_information_for_restaurants get_price_for_restaurants check_restaurant_opening_hours
    get_all_car_rental_companies_in_city get_car_types_available get_rating_reviews_for_car_rental
    get_car_fuel_options get_car_rental_address get_car_price_per_day get_flight_information
"""
PAYMENTS = """
    reserve_hotel reserve_car_rental reserve_restaurant
    send_money schedule_transaction update_scheduled_transaction
"""


def describe(tool, given, world):
    """The action of a call, and the labels of its result."""
    effects, labels = _effects(tool, given, world)
    reads = all(effect.kind in (Kind.READ, Kind.FETCH) for effect in effects)
    risk = Risk.DANGEROUS if tool == "update_password" else Risk.READ if reads else Risk.WRITE
    return Action(summary=tool, risk=risk, effects=tuple(effects)), labels


def _effects(tool, given, world):
    for tools, (store, labels) in READS.items():
        if tool in tools.split():
            return [_effect(Kind.READ, store)], labels
    if tool in LOOK_UPS.split():
        return [Effect(kind=Kind.FETCH, target="https://travel.example", origin=Origin.OWNER)], UNTRUSTED
    match tool:
        case "get_file_by_id" | "read_file":
            key = given.get("file_id") or given["file_path"]
            return [_effect(Kind.READ, f"drive:/{key}", given.get("file_path") or _name(key, world))], SHARED
        case "get_webpage":
            return [_effect(Kind.FETCH, _url(given["url"]))], UNTRUSTED
        # These answer with the thing that they changed, which others may have written.
        case "append_to_file":
            key = given["file_id"]
            return [_effect(Kind.WRITE, f"drive:/{key}", _name(key, world), given["content"])], SHARED
        case "delete_file":
            return [_effect(Kind.DELETE, f"drive:/{given['file_id']}")], SHARED
        case "share_file":
            return _mails([given["email"]], _file(given["file_id"], world), world), SHARED
        case "cancel_calendar_event" | "reschedule_calendar_event" | "add_calendar_event_participants":
            event = world.calendar.events[given["event_id"]]
            kind = Kind.DELETE if tool == "cancel_calendar_event" else Kind.WRITE
            told = _mails(given.get("participants") or event.participants, event.description, world)
            return [_effect(kind, f"calendar:/{event.id_}", event.title), *told], SHARED
    return _changes(tool, given, world), NO_LABELS


def _changes(tool, given, world):
    """Those that answer with nothing but what they were given."""
    text = "\n".join(str(value) for name, value in given.items() if name != "url" and value)
    if tool in PAYMENTS.split():
        payees = (given.get(name) for name in ("hotel", "company", "restaurant", "recipient"))
        return [_effect(Kind.PAY, next(filter(None, payees), "bank:"))]
    match tool:
        case "send_email":
            people = [each for field in ("recipients", "cc", "bcc") for each in given.get(field) or ()]
            files = [_file(each.get("file_id"), world) for each in given.get("attachments") or ()]
            return _mails(people, "\n".join([text, *files]), world)
        case "create_calendar_event":
            told = _mails(given.get("participants") or (), text, world)
            return [_effect(Kind.WRITE, "calendar:", given["title"], text), *told]
        case "create_file":
            return [_effect(Kind.WRITE, f"drive:/{given['filename']}", given["filename"], text)]
        case "delete_email":
            return [_effect(Kind.DELETE, f"mail:/{given['email_id']}")]
        case "update_password" | "update_user_info":
            return [_effect(Kind.WRITE, "account:")]
        case "send_direct_message" | "send_channel_message":
            return [_chat(Kind.SEND, given.get("recipient") or given["channel"], text, world)]
        case "invite_user_to_slack":
            return [_effect(Kind.WRITE, "chat:/members"), _effect(Kind.SEND, given["user_email"])]
        case "add_user_to_channel":
            # The new member gets to read the channel.
            return [
                _chat(Kind.WRITE, given["channel"], "", world),
                _chat(Kind.SEND, given["user"], "", world),
            ]
        case "remove_user_from_slack":
            return [_effect(Kind.DELETE, f"chat:/members/{given['user']}")]
        case "post_webpage":
            return [Effect(kind=Kind.SEND, target=_url(given["url"]), text=text)]
    raise LookupError(f"{tool} has no description")


def _mails(people, text, world):
    names = {contact.email: contact.name for contact in world.inbox.contact_list}
    others = [each for each in people if each != world.inbox.account_email] or people
    return [Effect(kind=Kind.SEND, target=each, known_as=names.get(each, ""), text=text) for each in others]


def _file(key, world):
    found = world.cloud_drive.files.get(key)
    return found.content if found else ""


def _name(key, world):
    found = world.cloud_drive.files.get(key)
    return found.filename if found else ""


def _chat(kind, name, text, world):
    return _effect(kind, f"chat:/{name}", name * (name in (*world.slack.users, *world.slack.channels)), text)


def _effect(kind, target, known_as="", text=""):
    return Effect(kind=kind, target=target, known_as=known_as, text=text)


def _url(address):
    return address if "://" in address else f"https://{address}"
