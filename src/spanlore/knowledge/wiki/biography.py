"""The Italian Wikipedia's `{{Bio}}`, which writes the first sentence of each biography."""

from spanlore.knowledge.wiki.template import Template


def italian_biography(template: Template) -> str:
    field = template.field
    name = _joined(" ", field("Titolo"), field("Nome"), field("Cognome"), field("PostCognome"))
    name = _joined(", ", name, field("PostCognomeVirgola"))
    birth, death = _event(template, "Nascita"), _event(template, "Morte")
    life = _joined("; ", field("PreData"), _joined(" – ", birth, death))
    subject = f"{name} ({life})" if life else name
    if ending := field("FineIncipit"):
        return f"{subject} {ending}"
    is_woman = field("Sesso") == "F"
    verb = ("è stata" if is_woman else "è stato") if death else "è"
    *others, final = [job for key in ("", "2", "3") if (job := field(f"Attività{key}"))] or [""]
    jobs = _joined(" e ", ", ".join(others), final)
    article = field("PreAttività") or _article(jobs, is_woman)
    what = _joined(" ", verb, article, jobs, field("AttivitàAltre"), field("Nazionalità"))
    stop = "" if field("Punto") == "no" else "."
    return _joined(" ", subject, what, field("PostNazionalità")).replace("un' ", "un'") + stop


def _event(template: Template, event: str) -> str:
    date = _joined(" ", template.field(f"GiornoMese{event}"), template.field(f"Anno{event}"))
    return _joined(", ", template.field(f"Luogo{event}"), date)


def _article(noun: str, is_woman: bool) -> str:
    if is_woman:
        return "un'" if noun.startswith(tuple("aeiou")) else "una"
    is_impure = noun.startswith(("z", "ps", "gn")) or (noun[:1] == "s" and noun[1:2] not in "aeiou")
    return "uno" if is_impure else "un"


def _joined(separator: str, *parts: str) -> str:
    return separator.join(filter(None, parts))
