"""Holds a reply against the API's description, more strictly than a client should: no field may be undeclared."""

import json
import re

import jsonschema

_validators = {}


def _closed(schema):
    if isinstance(schema, list):
        return [_closed(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    closed = {key: _closed(value) for key, value in schema.items()}
    if closed.get("type") == "object" and "properties" in closed:
        closed.setdefault("additionalProperties", False)
    return closed


def find_operation(description, method, path):
    for pattern, operations in description["paths"].items():
        if re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", pattern), path.split("?")[0]) and method.lower() in operations:
            return operations[method.lower()]
    return None


def check_reply(description, method, path, status, content_type, content):
    operation = find_operation(description, method, path)
    assert operation or status >= 400, f"{method} {path} answers, but is not described"
    response = (operation or {}).get("responses", {}).get(str(status))
    assert response or status >= 400, f"status {status} of {method} {path} is not described"
    described = (response or description["components"]["responses"]["Problem"]).get("content")
    if described is None:
        assert not content, f"{method} {path} should have no body"
        return
    assert content_type in described, f"{method} {path} answers with {content_type}"
    schema = described[content_type].get("schema", {})
    key = json.dumps(schema)
    if key not in _validators:
        _validators[key] = jsonschema.Draft202012Validator(_closed({**schema, "components": description["components"]}))
    _validators[key].validate(content)
