"""essaymark methods"""

import json

from essaymark.cli import options as shared
from essaymark.cli.console import print_table


def methods(as_json: shared.AsJson = False) -> None:
    """List the scoring methods, with their papers, settings and the extra that each needs."""
    from essaymark.methods.listing import list_methods

    if as_json:
        print(json.dumps(list_methods(), indent=2))
        return
    for method in list_methods():
        print(f"{method['name']}: {method['summary']}")
        if method["paper"]:
            print(f"Paper: {method['paper']}")
        print("Needs: " + (f'pip install ".[{method["extra"]}]"' if method["extra"] else "the core install"))
        rows = [
            (
                setting["name"],
                "" if setting["default"] is None else str(setting["default"]),
                setting["description"] + (f": {', '.join(setting['choices'])}" if setting["choices"] else ""),
            )
            for setting in method["settings"]
        ]
        if rows:
            print_table(("--set", "default", "meaning"), rows, left=(0, 1, 2))
        print()
