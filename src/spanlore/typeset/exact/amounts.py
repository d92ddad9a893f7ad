"""Money, percentages and quantities."""

from fractions import Fraction

from spanlore.typeset.exact.numbers import Number, plain, read_digits, read_integer, read_number
from spanlore.typeset.exact.reading import Found, Reading

_SHORT_SCALES = {"k": 10**3, "m": 10**6, "mn": 10**6, "b": 10**9, "bn": 10**9}
_SMALLER_UNITS = {"foot": ("inch", 12), "pound": ("ounce", 16), "stone": ("pound", 14)}
_SIGNED_UNITS = ("celsius", "fahrenheit", "degree", "percent")


def read_money(text: Reading, at: int) -> Found | None:
    """An amount with a currency before it or after it."""
    language = text.language
    currency = language.currencies.at(text, at)
    if currency:
        number = _read_sum(text, currency[0]) if _can_lead(text, at, currency[0]) else None
        if not number or (language.units.at(text, number.end) and text.is_glued(number.end)):
            return None
        # The second word may say which dollars, as in "$5 cad".
        after = language.currencies.at(text, number.end)
        if after and set(after[1].split()) <= set(currency[1].split()):
            is_next_price = text.is_glued(after[0]) and read_number(text, after[0])
            if not is_next_price:
                return _money(text, after[0], number.value, after[1])
        return _money(text, number.end, number.value * _scale_of_range(text, number), currency[1])
    number = _read_sum(text, at)
    if not number:
        return None
    start = number.end if number.value < 10**6 else language.of.skip(text, number.end)
    currency = language.currencies.at(text, start)
    if not currency or _is_weight(text, start, currency):
        return None
    if not text.is_glued(start) and text.is_glued(currency[0]) and read_number(text, currency[0]):
        return None  # The sign belongs to the next number, as in "2 $5 bills".
    end, cents = _read_cents(text, currency[0]) if number.value % 1 == 0 else (currency[0], 0)
    return _money(text, end, number.value + Fraction(cents, 100), currency[1])


def _can_lead(text: Reading, start: int, end: int) -> bool:
    """Signs and codes come before a number, but "euro 2024" is no price."""
    name = "".join(text.words[start:end])
    return not name.isalpha() or (name.isascii() and len(name) <= 3 and name != "yen")


def _read_sum(text: Reading, at: int) -> Number | None:
    number = read_number(text, at)
    if number and text.is_glued(number.end) and (scale := _SHORT_SCALES.get(text.word(number.end))):
        return Number(number.end + 1, number.value * scale)
    return number


def _scale_of_range(text: Reading, low: Number) -> Fraction:
    """In "$5-10k", the low end is in thousands too."""
    to = text.language.to.at(text, low.end)
    digits, high = (read_digits(text, to[0]), _read_sum(text, to[0])) if to else (None, None)
    return (
        high.value / digits.value if digits and high and low.value < digits.value else Fraction(1)
    )


def _is_weight(text: Reading, start: int, currency: tuple[int, str]) -> bool:
    """A pound is a weight, except where it is the currency and "of" does not follow."""
    unit = text.language.units.at(text, start)
    if not unit or unit[0] < currency[0]:
        return False
    return text.conventions.currency != currency[1] or bool(text.language.of.at(text, unit[0]))


def _read_cents(text: Reading, at: int) -> tuple[int, int]:
    """The rest of "5 dollars and 20 cents", "5 euros 50" or "5€50"."""
    language = text.language
    start = language.and_.skip(text, at)
    if cents := read_integer(text, start, 1, 99):
        if text.word(cents[0]) in ("角", "毛"):  # Tenths of a yuan.
            return cents[0] + 1, 10 * cents[1]
        if name := language.cents.at(text, cents[0]):
            return name[0], cents[1]
        is_last = text.is_clause_end(cents[0]) or text.is_glued(at)
        if start == at and is_last and (cents[1] >= 10 or text.word(at).startswith("0")):
            return cents
    if half := language.and_a_half.at(text, at):
        return half[0], 50
    return at, 0


def _money(text: Reading, end: int, amount: Fraction, codes: str) -> Found:
    """Of the currencies that share a name, the region's own is meant, or else the first."""
    choices = codes.split()
    code = text.conventions.currency if text.conventions.currency in choices else choices[0]
    return Found(end, "money", {"amount": plain(amount), "currency": None if code == "?" else code})


def read_measure(text: Reading, at: int) -> Found | None:
    """A number with a unit or a per cent sign."""
    language = text.language
    if sign := language.percent_first.at(text, at):
        number = read_number(text, sign[0])
        return number and _measure(number.end, number.value, "percent")
    start = _after_minus(text, at)
    number = read_number(text, start)
    unit = number and _read_unit(text, number)
    if not number or not unit or (start > at and unit[1] not in _SIGNED_UNITS):
        return None
    (end, name), amount = unit, number.value
    if name in _SMALLER_UNITS and (rest := _read_rest(text, end, *_SMALLER_UNITS[name])):
        name, size = _SMALLER_UNITS[name]
        end, amount = rest.end, amount * size + rest.value
    elif text.word(end - 1) == "'":  # Alone, this is more often an apostrophe than feet.
        return None
    elif (half := language.and_a_half.at(text, end)) and not language.units.at(text, half[0]):
        end, amount = half[0], amount + Fraction(1, 2)
    elif name == "meter" and (cm := read_integer(text, end, 10, 99)) and text.is_clause_end(cm[0]):
        end, amount = cm[0], amount + Fraction(cm[1], 100)  # As in "1 m 80".
    return _measure(end, -amount if start > at else amount, name)


def _after_minus(text: Reading, at: int) -> int:
    """A hyphen is a sign only where it touches the number after it and nothing before it."""
    if text.word(at) == "-":
        is_sign = text.is_glued(at + 1) and not text.is_glued(at)
        return at + 1 if is_sign and not text.word(at - 1)[-1:].isdigit() else at
    return text.language.minus.skip(text, at)


def _read_unit(text: Reading, number: Number) -> tuple[int, str] | None:
    language, start = text.language, number.end
    if text.word(start) == "-" and text.is_glued(start):
        start += 1
    unit = language.units.at(text, start)
    if not unit or language.idioms.at(text, start):
        return None
    end, name = unit[0], "".join(text.words[start : unit[0]])
    if text.word(end) == "/" and text.is_glued(end) and unit[1] != "percent":
        is_rate = not text.word(end + 1)[:1].isdigit()
        return None if is_rate else unit
    if name == '"' and (not text.is_glued(start) or _has_open_quote(text, start)):
        return None
    if name.isascii() and (len(name) == 1 or name == "in") and name != "%":
        is_ordinary_word = name == "in" and not text.is_glued(start) and not _is_size(text, end)
        is_score = name in ("in", "v") and read_number(text, end + (text.word(end) == "-"))
        is_article = name == "l" and (text.word(end) == "'" or 1800 < number.value < 2100)
        if number.is_spelt or is_ordinary_word or is_score or is_article:
            return None
    return unit


def _has_open_quote(text: Reading, at: int) -> bool:
    before = range(max(at - 12, 0), at)
    return any(text.word(i) == '"' and not text.is_glued(i) for i in before)


def _is_size(text: Reading, after: int) -> bool:
    return text.word(after) in ("x", "×", "wide", "tall", "deep", "thick")


def _read_rest(text: Reading, at: int, smaller: str, size: int) -> Number | None:
    """The inches of "5 ft 10 in" or "5 foot 10"."""
    start = text.language.and_.skip(text, at)
    rest = read_number(text, start)
    if not rest or rest.value >= size:
        return None
    if unit := text.language.units.at(text, rest.end):
        return rest._replace(end=unit[0]) if unit[1] == smaller else None
    is_last = text.is_clause_end(rest.end) or _is_size(text, rest.end) or text.is_glued(at)
    return rest if start == at and is_last else None


def _measure(end: int, amount: Fraction, unit: str) -> Found:
    label = "percent" if unit == "percent" else "quantity"
    return Found(end, label, {"amount": plain(amount), "unit": unit})
