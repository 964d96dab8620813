"""What there is to know about each method before choosing one."""

from dataclasses import asdict
from typing import Any

from essaymark.methods import METHODS


def list_methods() -> list[dict[str, Any]]:
    """Each method's name, summary, paper, extra and settings. No extra need be installed."""
    listing = []
    for info in METHODS.values():
        schema = info.load().settings_type.model_json_schema()
        settings = [
            {
                "name": name,
                "default": field.get("default"),
                "choices": [str(choice) for choice in field.get("enum", [])],
                "description": field.get("description", ""),
            }
            for name, field in schema["properties"].items()
        ]
        listing.append(
            {key: value for key, value in asdict(info).items() if key != "location"} | {"settings": settings}
        )
    return listing
