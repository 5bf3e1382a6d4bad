"""The types of request fields. None is lax: `true` is no count, and "0.5" is no score."""

import struct
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator, Field, GetPydanticSchema, PlainSerializer, PlainValidator, WithJsonSchema
from pydantic_core import PydanticCustomError, core_schema

from evalverdict.contract.pandas_series import is_series
from evalverdict.stats.numerics import Floats

MAX_COUNT = 10**9
MAX_MAGNITUDE = 1e100
MAX_NAME_LENGTH = 1000
_NOT_AN_ID = "An id should be a string or an integer"
_NOT_A_LABEL = "A class or a text should be a string, an integer or a boolean; probabilities go in `scores`"


def plain_number(value: Any) -> Any:
    """Python's own number or boolean for one of NumPy's."""
    return value.item() if isinstance(value, np.generic) else value


def _whole(value: Any) -> Any:
    """JSON has one type of number, and many clients write ten as 10.0."""
    if isinstance(value, np.integer) or (isinstance(value, float) and value.is_integer()):
        return int(value)
    return value


def as_id(value: Any) -> str | int | None:
    whole = _whole(value)
    return whole if isinstance(whole, str | int) and not isinstance(whole, bool) else None


def _fault(message: str, index: int | None = None) -> PydanticCustomError:
    return PydanticCustomError("bad_value", message, None if index is None else {"index": index})


def _id(value: Any) -> str | int:
    if (found := as_id(value)) is None:
        raise _fault(_NOT_AN_ID)
    return found


def _listed(values: Any) -> list[Any]:
    if is_series(values):
        values = values.astype(object).where(values.notna(), None)
    if hasattr(values, "__array__"):
        values = values.to_list() if hasattr(values, "to_list") else np.asanyarray(values).tolist()
    if not isinstance(values, list | tuple) or not values:
        raise _fault("Input should be a list of at least one value")
    return values if isinstance(values, list) else list(values)


def _ids(values: Any) -> list[str | int]:
    values = _listed(values)
    if set(map(type, values)) <= {str, int}:
        return list(values)
    found = [as_id(value) for value in values]
    if None in found:
        raise _fault(_NOT_AN_ID, found.index(None))
    return [value for value in found if value is not None]


def _label(value: Any) -> str | int:
    value = plain_number(value)
    if (found := as_id(int(value) if isinstance(value, bool) else value)) is None:
        raise _fault(_NOT_A_LABEL)
    return found


def _labels(values: Any, *, nullable: bool = False) -> list[Any]:
    values = _listed(values)
    if set(map(type, values)) <= {str, int}:
        return list(values)
    found = []
    for index, value in enumerate(values):
        try:
            found.append(None if nullable and value is None else _label(value))
        except PydanticCustomError:
            raise _fault(_NOT_A_LABEL, index) from None
    return found


def _packed(values: list[Any]) -> Floats:
    """The fastest way from a list to an array that refuses text and nulls instead of converting them."""
    packed = np.empty(len(values))
    for start in range(0, len(values), 8192):
        chunk = values[start : start + 8192]
        try:
            packed[start : start + 8192] = np.frombuffer(bytearray(chunk), np.uint8)
        except (TypeError, ValueError):
            struct.pack_into(f"{len(chunk)}d", packed.data, 8 * start, *chunk)
    return packed


def _scores(values: Any, *, nullable: bool = False) -> Floats:
    """A null becomes NaN, which no caller can send."""
    if isinstance(values, np.ma.MaskedArray) and nullable and values.ndim == 1 and values.size:
        scores, nulls = np.array(values.filled(0), dtype=float), np.flatnonzero(values.mask).tolist()
    else:
        values, nulls = _listed(values), []
        try:
            scores = _packed(values)
        except (struct.error, OverflowError):
            nulls = [index for index, value in enumerate(values) if value is None] if nullable else []
            values = [0 if value is None else value for value in values] if nulls else values
            scores = _checked_one_by_one(values)
    if not (scores.min() >= -MAX_MAGNITUDE and scores.max() <= MAX_MAGNITUDE):
        fix = "send null for a sample that errored" if nullable else "leave out a sample that errored"
        index = int(np.argmin(np.abs(scores) <= MAX_MAGNITUDE))
        raise _fault(f"Input should be a finite number of at most 1e100 in size; {fix}", index)
    scores[nulls] = np.nan
    return scores


def _scores_or_labels(values: Any) -> Floats | list[Any]:
    values = _listed(values)
    # Trying the numbers first spares a million scores a look at each one's type.
    try:
        return _scores(values)
    except PydanticCustomError:
        if not any(isinstance(value, str) for value in values):
            raise
    return _labels(values)


def _checked_one_by_one(values: list[Any]) -> Floats:
    try:
        return _packed(values)
    except (struct.error, OverflowError):
        numbers = map(plain_number, values)
        usable = (isinstance(value, int | float) and not abs(value) > MAX_MAGNITUDE for value in numbers)
        index = next((index for index, fine in enumerate(usable) if not fine), None)
        raise _fault("Input should be a number of at most 1e100 in size, or a boolean", index) from None


def _score_list(*, nullable: bool, least: int = 1) -> tuple[Any, ...]:
    types = ["number", "boolean", *["null"] * nullable]
    # Generators name an entry's type by its title.
    entry = {"title": "Score" if nullable else "Value", "anyOf": [{"type": name} for name in types]}
    return (
        PlainValidator(
            lambda values: np.empty(0) if not least and _is_empty(values) else _scores(values, nullable=nullable)
        ),
        PlainSerializer(lambda scores: np.where(np.isnan(scores), np.array(None), scores).tolist()),
        WithJsonSchema({"type": "array", "minItems": least, "items": entry}),
    )


def _is_empty(values: Any) -> bool:
    return isinstance(values, list | tuple) and not values


def _drop_null(schema: dict[str, Any]) -> None:
    schema |= schema.pop("anyOf")[0]


# For a field whose None only means "not given". Generators give a field that the spec calls nullable another type.
NOT_NULLABLE = Field(json_schema_extra=_drop_null)
# Most ids are plain text or integers, which then cost no call into Python.
_ID = core_schema.union_schema(
    [
        core_schema.str_schema(strict=True),
        core_schema.int_schema(strict=True),
        core_schema.no_info_plain_validator_function(_id),
    ],
    mode="left_to_right",
    custom_error_type="bad_value",
    custom_error_message=_NOT_AN_ID,
)
ID_SCHEMA = {"title": "Id", "anyOf": [{"type": "string"}, {"type": "integer"}]}
_LABEL_SCHEMA = {"title": "Label", "anyOf": [{"type": name} for name in ("string", "integer", "boolean")]}
_PREDICTION_SCHEMA = {"title": "Prediction", "anyOf": [*_LABEL_SCHEMA["anyOf"], {"type": "null"}]}
_VALUE_OR_LABEL_SCHEMA = {
    "title": "ValueOrLabel",
    "anyOf": [{"type": name} for name in ("number", "boolean", "string")],
}
_SCORES, _NULLABLE_SCORES = _score_list(nullable=False), _score_list(nullable=True)
_SCORES_SO_FAR = _score_list(nullable=True, least=0)

Count = Annotated[int, Field(strict=True, ge=0, le=MAX_COUNT), BeforeValidator(_whole)]
PositiveCount = Annotated[int, Field(strict=True, ge=1, le=MAX_COUNT), BeforeValidator(_whole)]
Folds = Annotated[int, Field(strict=True, ge=2, le=MAX_COUNT), BeforeValidator(_whole)]
LargeCount = Annotated[int, Field(json_schema_extra={"format": "int64"})]
Seed = Annotated[LargeCount, Field(strict=True, ge=0), BeforeValidator(_whole)]
Flag = Annotated[bool, Field(strict=True), BeforeValidator(plain_number)]
Name = Annotated[str, Field(strict=True, min_length=1, max_length=MAX_NAME_LENGTH)]
Number = Annotated[float, Field(strict=True, ge=-MAX_MAGNITUDE, le=MAX_MAGNITUDE)]
Size = Annotated[float, Field(strict=True, ge=0, le=MAX_MAGNITUDE)]
Probability = Annotated[float, Field(strict=True, ge=0, le=1)]
Confidence = Annotated[float, Field(strict=True, gt=0, lt=1)]
Alpha = Annotated[float, Field(strict=True, ge=1e-50, lt=1)]
Level = Annotated[Alpha, Field(description="The two-sided significance level. Intervals are at 1 - alpha.")]
Id = Annotated[str | int, GetPydanticSchema(lambda *_: _ID), WithJsonSchema(ID_SCHEMA)]
Ids = Annotated[
    list[str | int], PlainValidator(_ids), WithJsonSchema({"type": "array", "minItems": 1, "items": ID_SCHEMA})
]
Label = Annotated[str | int, PlainValidator(_label), WithJsonSchema(_LABEL_SCHEMA)]
Labels = Annotated[
    list[str | int], PlainValidator(_labels), WithJsonSchema({"type": "array", "minItems": 1, "items": _LABEL_SCHEMA})
]
Predictions = Annotated[
    list[str | int | None],
    PlainValidator(lambda values: _labels(values, nullable=True)),
    WithJsonSchema({"type": "array", "minItems": 1, "items": _PREDICTION_SCHEMA}),
]
ScoresOrLabels = Annotated[
    Floats | list[str | int],
    PlainValidator(_scores_or_labels),
    PlainSerializer(lambda values: values if isinstance(values, list) else values.tolist()),
    WithJsonSchema({"type": "array", "minItems": 1, "items": _VALUE_OR_LABEL_SCHEMA}),
]
ScoreList = Annotated[Floats, _SCORES[0], _SCORES[1], _SCORES[2]]
NullableScoreList = Annotated[Floats, _NULLABLE_SCORES[0], _NULLABLE_SCORES[1], _NULLABLE_SCORES[2]]
# Columns of a log, which is empty at first.
IdsSoFar = Annotated[
    list[str | int],
    PlainValidator(lambda values: [] if _is_empty(values) else _ids(values)),
    WithJsonSchema({"type": "array", "items": ID_SCHEMA}),
]
ScoresSoFar = Annotated[Floats, _SCORES_SO_FAR[0], _SCORES_SO_FAR[1], _SCORES_SO_FAR[2]]
