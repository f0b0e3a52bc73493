"""Fill the pages' templates. Jinja escapes every name that came from a user's file."""

from collections import Counter
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
import yaml

from deepreap.models.referral import RESEARCH_ONLY
from deepreap.report.layout import is_numeric, naming_columns, without_repeats
from deepreap.report.results import Results
from deepreap.report.tables import Readable, for_reading

TEMPLATES = Path(__file__).parent / "templates"


class Contents:
    """Numbers a page's tables and figures as they come, and knows where each thing stands."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self.places: dict[str, str] = {}

    def number(self, kind: str, key: str) -> str:
        self._counts[kind] += 1
        return self.name(key, f"{kind} {self._counts[kind]}")

    def name(self, key: str, title: str) -> str:
        self.places.setdefault(key, title)
        return title

    def checklist(self, develops_a_model: bool) -> pd.DataFrame:
        """TRIPOD+AI's items. One is left to the author if the page has none of its places."""
        rows = []
        for item in yaml.safe_load((TEMPLATES / "tripod.yaml").read_text("utf-8")):
            if develops_a_model or not item.get("development_only"):
                found = [self.places[key] for key in item.get("see", []) if key in self.places]
                left = item.get("left", "") if found else "All of it"
                rows.append((str(item["item"]), item["asks"], ", ".join(found), left))
        return pd.DataFrame(rows, columns=["item", "asks for", "where", "left to the author"])


def render(template: str, results: Results, readable: Readable = str, **context: Any) -> str:
    def laid_out(table: pd.DataFrame) -> pd.DataFrame:
        shown = for_reading(table, readable)
        return without_repeats(shown, naming_columns(shown))

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES), autoescape=True, undefined=jinja2.StrictUndefined
    )
    environment.globals |= {
        "contents": Contents(),
        "embedded": results.embedded,
        "laid_out": laid_out,
        "is_numeric": is_numeric,
        "read": results.table,
        "readable": readable,
        "research_only": RESEARCH_ONLY,
    }
    environment.filters["readable"] = readable
    return environment.get_template(template).render(context)
