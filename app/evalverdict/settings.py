"""Every setting, read from the environment variables EVALVERDICT_*."""

from typing import Annotated, Any

from pydantic import (
    BeforeValidator,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from evalverdict.contract.limits import MIB, Limits
from evalverdict.contract.refusal import Refusal


def _split(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    # Brackets and quotes are allowed so that a JSON list reads the same.
    return [part for each in value.strip().removeprefix("[").removesuffix("]").split(",") if (part := each.strip(' "'))]


class Settings(BaseSettings, Limits):
    """The service's settings and limits. Each is read from EVALVERDICT_ and its name, unless it is given."""

    model_config = SettingsConfigDict(env_prefix="EVALVERDICT_", env_ignore_empty=True)

    api_keys: Annotated[list[SecretStr], NoDecode, BeforeValidator(_split)] = []
    cors_origins: Annotated[list[str], NoDecode, BeforeValidator(_split)] = []
    pool_size: PositiveInt = 2
    queue_size: NonNegativeInt = 64
    max_spool_bytes: PositiveInt = 2048 * MIB
    body_timeout_seconds: PositiveFloat = 30.0
    shutdown_delay_seconds: NonNegativeFloat = 1.0
    shutdown_timeout_seconds: PositiveInt = 100
    worker_memory_bytes: PositiveInt | None = None
    worker_cpu_seconds: PositiveInt | None = None
    access_log: bool = True

    def limits(self) -> Limits:
        return Limits(**{name: getattr(self, name) for name in Limits.model_fields})


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        raise Refusal("invalid_request", f"EVALVERDICT_{str(first['loc'][0]).upper()}: {first['msg']}") from None
