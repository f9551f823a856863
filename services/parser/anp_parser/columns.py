"""Applying rules to columns of raw text."""

from collections.abc import Callable

import polars as pl

from anp_contracts.vocabulary import Reason

REASON = pl.Enum([reason.value for reason in Reason])
SPREADSHEET_ERROR = r"^#(N/[AD]|(DIV/0|NULL|NULO|NUM|NÚM|REF|VALUE|VALOR|SPILL|CALC)!|(NAME|NOME)\?)$"
_REMEMBERED = 100_000


def because(condition: pl.Expr, reason: Reason, field: str = "reason") -> pl.Expr:
    """The reason against the rows that meet a condition. It is named after the field at fault, if one is."""
    return pl.when(condition).then(pl.lit(reason.value, REASON)).alias(field)


class Judge:
    """Applies a Python rule to each distinct text once, however many rows and chunks hold it."""

    def __init__(self, rule: Callable[[str], object], dtype: pl.DataType | type[pl.DataType]) -> None:
        self._rule = rule
        self._known = pl.DataFrame(
            schema={"text": pl.String, "value": dtype, "reason": REASON, "judged": pl.Boolean}
        )

    def __call__(self, texts: pl.Series) -> tuple[pl.Series, pl.Series]:
        """Each row's value, and its reason where the rule gave a Reason instead. Both are named as `texts` is."""
        if len(self._known) > _REMEMBERED:
            self._known = self._known.clear()
        asked = texts.to_frame("text")
        found = self._look_up(asked)
        if found["judged"].has_nulls():
            new = texts.filter(found["judged"].is_null()).unique(maintain_order=True)
            verdicts = list(map(self._rule, new.to_list()))
            values = [None if type(verdict) is Reason else verdict for verdict in verdicts]
            reasons = [verdict.value if type(verdict) is Reason else None for verdict in verdicts]
            judged = new.to_frame("text").with_columns(
                value=pl.Series(values, dtype=self._known.schema["value"]),
                reason=pl.Series(reasons, dtype=pl.String).cast(REASON),
                judged=True,
            )
            self._known = pl.concat([self._known, judged], rechunk=True)
            found = self._look_up(asked)
        return found["value"].alias(texts.name), found["reason"].alias(texts.name)

    def _look_up(self, asked: pl.DataFrame) -> pl.DataFrame:
        return asked.join(self._known, on="text", how="left", maintain_order="left")


def repeats(rows: pl.DataFrame, key: list[str], values: list[str]) -> pl.DataFrame:
    """`rows` with a `reason`: equal repeats of a key are duplicates, and if any disagree all of them conflict.

    `repeats_row` is the row that a duplicate repeats, or the first that a conflicting one disagrees with in `field`.
    """
    unlike_first = (pl.when(pl.col(name) != pl.first(name).over(key)).then(pl.lit(name)) for name in values)
    rows = rows.with_columns(field=pl.coalesce(*unlike_first, pl.lit(None, pl.String)))
    differs, first = pl.col("field").is_not_null(), pl.first("row").over(key)
    first_unlike = pl.col("row").filter(differs).first().over(key)
    return rows.with_columns(
        reason=pl.coalesce(
            because(differs.any().over(key), Reason.CONFLICTING_DUPLICATE),
            because(pl.col("row") != first, Reason.DUPLICATE),
        ),
        field=pl.coalesce("field", pl.col("field").drop_nulls().first().over(key)),
        repeats_row=pl.when(differs).then(first).otherwise(pl.coalesce(first_unlike, first)),
    )


def tidy(text: pl.Expr) -> pl.Expr:
    """Trimmed, with single plain spaces and no control or invisible characters; null if nothing is left."""
    untidy = pl.when(text.str.contains("[^ -~®-ÿ]|  ")).then(text)
    visible = untidy.str.replace_all(r"[\p{Cf}--\u200D]", "")  # the joiner is part of some emoji
    tidied = visible.str.replace_all(r"[\s\p{Cc}]+", " ").str.normalize("NFC")
    return tidied.fill_null(text).str.strip_chars(" ").replace("", None)


def unusable(text: pl.Expr) -> pl.Expr:
    """Tidy text that is a spreadsheet's error value, in English or Portuguese, or longer than any name."""
    return text.str.contains(SPREADSHEET_ERROR) | (text.str.len_bytes() > 500)
