"""Whether the models that are set can be reached. Only lists of models are asked for, which is free."""

from functools import partial

from gillie.core.errors import GillieError
from gillie.core.probes import Finding, Probe
from gillie.models import routes
from gillie.models.endpoint import provider_of
from gillie.models.explain import Unanswered
from gillie.models.failures import Cause, Failure
from gillie.models.router import Models


def probes(models: Models) -> list[Probe]:
    found = [Probe("model", partial(_main, models)), Probe("other models", partial(_others, models))]
    return found + [Probe("routes", partial(_routes, models))] * bool(models.settings().models.routes)


async def _main(models: Models) -> Finding:
    try:
        return await _look(models, models.name("chat"))
    except GillieError as error:
        return Finding("failed", str(error))


async def _others(models: Models) -> Finding:
    settings = models.settings().models
    roles = (settings.light, settings.screen, settings.embeddings, settings.images)
    names = list(dict.fromkeys(filter(None, (*roles, *settings.fallbacks))))
    faults = []
    for name in names:
        try:
            if (finding := await _look(models, name)).state != "ok":
                faults.append(finding.detail)
        except GillieError as error:
            faults.append(str(error))
    if faults:
        return Finding("warning", " ".join(dict.fromkeys(faults)))
    return Finding("ok", f"{', '.join(names)} can be reached." if names else "None are set.")


async def _routes(models: Models) -> Finding:
    """Each label by itself must have a model that works. Labels that share none are only a warning."""
    settings, findings = models.settings(), {}
    for label in settings.models.routes:
        try:
            findings[label] = await _look(models, models.line("chat", frozenset({label}))[0])
        except GillieError as error:
            return Finding("failed", f"The route for {label} content has no usable model. {error}")
    if not routes.listed(settings, together := frozenset(settings.models.routes)):
        content = routes.content(settings, together)
        return Finding("warning", f"No model may see {content} together: add one to each of those routes.")
    said = " ".join(f"For {label} content: {each.detail}" for label, each in findings.items())
    return Finding("ok" if all(each.state == "ok" for each in findings.values()) else "warning", said)


async def _look(models: Models, name: str) -> Finding:
    from gillie.models.discovery import listed

    if provider_of(name).id == "local":
        return _embedded(models, name)
    endpoint = await models.reach.endpoint(name)
    try:
        names = await listed(models.reach.transport, endpoint, seconds=10)
    except Failure as failure:
        if failure.cause in (Cause.KEY, Cause.CREDIT, Cause.UNREACHABLE):
            raise Unanswered(failure, endpoint) from None
        return Finding(
            "warning", f"{endpoint.who} answers but lists no models: try {name} with `gillie ask hi`."
        )
    # Providers leave aliases out of their lists, so a name that is missing may still work.
    if not any(each.lower().startswith(endpoint.model.lower()) for each in names):
        return Finding(
            "warning", f'{endpoint.who} does not list "{endpoint.model}": check it with `gillie setup`.'
        )
    return Finding("ok", f"{name} can be reached.")


def _embedded(models: Models, name: str) -> Finding:
    """Without loading it, which takes a while and much memory."""
    from gillie.models.local.children import require_extra
    from gillie.models.local.store import Store

    if name == models.settings().models.embeddings:
        models.encoder.locate(name)
    else:
        require_extra()
        Store(models.environment).locate(name.partition(":")[2])
    return Finding("ok", f"{name} is installed.")
