"""Says in sentences what is wrong with the values of a command, a form or the settings."""

from collections.abc import Callable

from pydantic import ValidationError
from pydantic_core import ErrorDetails

_NAMES = {
    "by": "your name",
    "cnpj": "the CNPJ",
    "uf": "the state",
    "ibge_code": "the municipality's IBGE code",
    "sha256": "the SHA-256",
    "srid": "the EPSG code",
    "observed_on": "the day of the observation",
    "letter_ids": "each dead letter",
}
# By the start of pydantic's name for the fault. The values in braces are the limits that it reports.
_RULES = {
    "int_": "must be a whole number",
    "float_": "must be a number",
    "decimal_": "must be a number",
    "finite_number": "must be a number",
    "bool_": "must be true or false",
    "date_": "must be a day, written as 2024-06-30",
    "uuid_": "must be a whole ID, as the list shows it",
    "url_": "must be a whole address, such as https://HOST/PATH",
    "ip_": "must be an IP address, or a network such as 10.0.0.0/24",
    "enum": "must be {expected}",
    "literal_error": "must be {expected}",
    "greater_than_equal": "must be at least {ge}",
    "greater_than": "must be more than {gt}",
    "less_than_equal": "must be at most {le}",
    "less_than": "must be less than {lt}",
    "string_too_short": "must have at least {min_length} characters",
    "string_too_long": "must have at most {max_length} characters",
    "string_unicode": "must be text in UTF-8",
    "too_short": "must have {min_length} or more values",
    "too_long": "must have at most {max_length} values",
    "value_error": "is not valid: {error}",
}
# What the pattern of a field asks for.
_FORMS = {
    "sha256": "must be 64 characters from 0 to 9 and a to f, as `sha256sum` prints them",
    "cnpj": "must be 14 digits or capital letters",
    "system": "must be a small letter, then up to 39 small letters, digits, - or _",
    "console_url": "must be an address such as https://anp.example.org",
    "log_level": "must be debug, info, warning or error",
}


def _in_words(field: str) -> str:
    return _NAMES.get(field) or f"the {field.removesuffix('_id').replace('_', ' ')}"


def _rule(field: str, fault: ErrorDetails) -> str:
    if fault["type"] == "string_pattern_mismatch":
        return _FORMS.get(field, "has a character or a form that is not allowed")
    limits = {
        name: f"{limit:.15g}" if isinstance(limit, float) else limit
        for name, limit in fault.get("ctx", {}).items()
    }
    rule = next((rule for kind, rule in _RULES.items() if fault["type"].startswith(kind)), None)
    return rule.format_map(limits) if rule else f"is not valid: {fault['msg']}"


def _sentence(fault: ErrorDetails, name_of: Callable[[str], str]) -> str:
    if not fault["loc"]:
        return fault["msg"].removeprefix("Value error, ")
    field, given = str(fault["loc"][0]), fault["input"]
    if fault["type"] == "missing" or (isinstance(given, str) and not given.strip()):
        return f"give {name_of(field)}"
    return f"{name_of(field)} {_rule(field, fault)}"


def mistakes(error: ValidationError, name_of: Callable[[str], str] = _in_words) -> str:
    """One line, with a sentence for each field at fault. It adds no value that was given, which could be a secret."""
    sentences: dict[object, str] = {}
    for fault in error.errors():
        sentences.setdefault(fault["loc"][:1], " ".join(_sentence(fault, name_of).split()).rstrip("."))
    return " ".join(f"{each[:1].upper()}{each[1:]}." for each in sentences.values())
