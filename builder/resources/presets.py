"""The services in presets.yaml."""

from functools import cache
from importlib.resources import files

import yaml

from contract.connections import ServicePreset


@cache
def presets() -> dict[str, ServicePreset]:
    listed = yaml.safe_load(files(__package__).joinpath("presets.yaml").read_text(encoding="utf-8"))
    return {preset["name"]: ServicePreset.model_validate(preset) for preset in listed}
