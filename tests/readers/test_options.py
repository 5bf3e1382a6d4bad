import pytest

from evalverdict import ScoreFileOptions
from tests.helpers import refusal

GUARD = '{"name": "cost", "direction": "lower_is_better", "improvement_threshold": 0.1}'


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        *(("alpha", text, 0.01) for text in ("0.01", ".01", "1e-2", " 0.01 ")),
        *(("paired", text, False) for text in ("false", "False", "FALSE", "no", "0")),
        *(("max_n", text, 1000) for text in ("1000", "1000.0", "1e3")),
        ("max_n", "null", None),
        ("max_n", "", None),
        *(
            (name, text, text)
            for name in ("metric", "baseline_name", "hypothesis_id")
            for text in ("007", "true", "null")
        ),
        ("layout", "wide", "wide"),
        ("where", "seed=1", ["seed=1"]),
    ],
)
def test_text_takes_its_fields_type(name, text, value):
    assert getattr(ScoreFileOptions.from_text({name: [text]}), name) == value


@pytest.mark.parametrize("texts", [[GUARD, GUARD], [f"[{GUARD}, {GUARD}]"]])
def test_objects_are_json(texts):
    options = ScoreFileOptions.from_text({"guardrails": texts, "stream": ['{"position": 3, "discoveries": 1}']})
    assert ([each.name for each in options.guardrails], options.stream.position) == (["cost", "cost"], 3)


@pytest.mark.parametrize(
    ("name", "texts", "pointer"),
    [
        *(("alpha", [text], "/alpha") for text in ("nan", "true", "5", "0,05")),
        ("alpha", ["0.1", "0.2"], "/alpha"),
        ("max_n", ["true"], "/max_n"),
        ("max_n", ["9" * 5000], "/max_n"),
        ("guardrails", [GUARD.replace("0.1", "true")], "/guardrails/0/improvement_threshold"),
        ("where", ["seed"], "/where"),
    ],
)
def test_text_of_another_type_is_refused(name, texts, pointer):
    assert refusal(ScoreFileOptions.from_text, {name: texts}).errors[0].pointer == pointer
