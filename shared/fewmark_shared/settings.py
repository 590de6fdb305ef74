"""Settings from the environment, each under its name in capitals after `FEWMARK_`."""

from pathlib import Path
from typing import Any

from platformdirs import user_data_path
from pydantic import Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from fewmark_shared.errors import InputError


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="FEWMARK_", env_ignore_empty=True, frozen=True)

    database_url: SecretStr | None = None
    broker_url: SecretStr | None = None
    home: Path = Field(default_factory=lambda: user_data_path("fewmark"))
    flower_password: SecretStr | None = None
    judge_keys: SecretStr | None = None
    flower_url: str | None = None

    warm_megabytes: int = Field(2048, gt=0)
    chunk_scale: float = Field(1, gt=0)
    lease_seconds: float = Field(15, ge=1)
    stall_seconds: float = Field(300, gt=0)

    @classmethod
    def read(cls, **given: Any) -> "Settings":
        """Arguments that are not None win over the environment."""
        try:
            settings = cls(**{name: value for name, value in given.items() if value is not None})
        except ValidationError as error:
            fault = error.errors()[0]
            raise InputError(f"FEWMARK_{str(fault['loc'][0]).upper()}: {fault['msg']}") from None
        if (settings.database_url is None) != (settings.broker_url is None):
            raise InputError("set both FEWMARK_DATABASE_URL and FEWMARK_BROKER_URL, or neither")
        return settings

    def urls(self) -> tuple[str, str]:
        """The URLs of the deployment's database and broker."""
        if self.database_url is None or self.broker_url is None:
            raise InputError(
                "this runs one part of a deployment: set FEWMARK_DATABASE_URL and "
                "FEWMARK_BROKER_URL, or use `fewmark up` for a stack on this machine"
            )
        return self.database_url.get_secret_value(), self.broker_url.get_secret_value()
