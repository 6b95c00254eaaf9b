"""Checks reports against docs/report.schema.json."""
import json

import jsonschema

from harness import REPO


def closed(schema):
    """Readers must allow new members, but ours must all be in the schema."""
    if not isinstance(schema, dict):
        return schema
    extra = {"additionalProperties": False} if "properties" in schema else {}
    return {**{key: closed(value) for key, value in schema.items()}, **extra}


def check_report(report):
    schema = json.loads((REPO / "docs/report.schema.json").read_text())
    jsonschema.Draft7Validator.check_schema(schema)
    jsonschema.Draft7Validator(closed(schema)).validate(report)
