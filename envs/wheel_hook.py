"""Put a copy of the workflow into a wheel. An editable install runs the clone's own."""

from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

WORKFLOW = ("Snakefile", "rules", "scripts", "src", "config", "envs", "profiles")


class WorkflowHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version != "editable":
            build_data["force_include"] |= {part: f"deepreap/workflow/{part}" for part in WORKFLOW}
