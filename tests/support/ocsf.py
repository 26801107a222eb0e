"""Holds records against OCSF 1.8: against ocsf.yaml beside this file, or against the schema's own files."""

import functools
import ipaddress
import json
import pathlib
import re

import yaml

PRIMITIVES = {"boolean_t": bool, "integer_t": int, "long_t": int, "float_t": (int, float), "string_t": str}


def read_description():
    """Returns ocsf.yaml, with the attributes that all classes have merged into each."""
    description = yaml.safe_load(pathlib.Path(__file__).with_suffix(".yaml").read_text())
    common = description.pop("every_class")
    for definition in description["classes"].values():
        definition["attributes"] = {**common, **definition["attributes"]}
    return description


def merged(under, over):
    if not (isinstance(under, dict) and isinstance(over, dict)):
        return over
    return {**under, **{key: merged(under.get(key), value) for key, value in over.items()}}


def read_schema(folder):
    """Returns a copy of github.com/ocsf/ocsf-schema in the form of ocsf.yaml. Its files are not JSON Schema."""

    def read(path):
        return json.loads((folder / path).read_text())

    dictionary, categories = read("dictionary.json"), read("categories.json")["attributes"]
    files = {
        (part, (definition := read(path))["name"]): definition
        for part in ("events", "objects")
        for path in (folder / part).rglob("*.json")
    }

    @functools.cache
    def resolve(part, name):
        """A class or object, with what it extends and includes. An attribute of a profile names that profile."""
        own = files[part, name]
        attributes = dict(own["attributes"])
        included = {}
        for profile in map(read, attributes.pop("$include", [])):
            included.update({key: {**each, "profile": profile["name"]} for key, each in profile["attributes"].items()})
        inherited = resolve(part, own["extends"]) if "extends" in own else {}
        resolved = merged(inherited, {**own, "attributes": merged(included, attributes)})
        return {**resolved, "constraints": own.get("constraints", inherited.get("constraints", {}))}

    def summary(definition):
        attributes = {}
        for key, own in definition["attributes"].items():
            each = merged(dictionary["attributes"][key], own)
            facts = {
                "type": each["type"],
                "required": each.get("requirement") == "required",
                "array": each.get("is_array"),
                "profile": each.get("profile"),
                "sibling": each.get("sibling"),
                "enum": {value: choice["caption"] for value, choice in each.get("enum", {}).items()},
            }
            if "@deprecated" not in each:
                attributes[key] = {fact: value for fact, value in facts.items() if value}
        return {"attributes": attributes, **definition["constraints"]}

    classes = {}
    for (part, name), own in files.items():
        if part == "events" and ("uid" in own or name == "base_event"):
            definition = resolve(part, name)
            category = categories.get(definition["category"], {"uid": 0, "caption": "Uncategorized"})
            names = {"caption": definition["caption"], "category": category["caption"]}
            classes[category["uid"] * 1000 + own.get("uid", 0)] = {**names, **summary(definition)}
            for key in ("class_uid", "category_uid", "type_uid"):  # The schema's compiler makes their enums.
                classes[category["uid"] * 1000 + own.get("uid", 0)]["attributes"][key].pop("enum", None)
    objects = {name: summary(resolve(part, name)) for part, name in files if part == "objects"}
    return {"types": dictionary["types"]["attributes"], "classes": classes, "objects": objects}


def is_address(text):
    try:
        return bool(ipaddress.ip_address(text))
    except ValueError:
        return False


def faults(schema, record):
    """What is wrong with a record, in words."""
    class_uid, activity_id = record.get("class_uid"), record.get("activity_id", 0)
    definition = schema["classes"].get(class_uid)
    if definition is None:
        return ["class_uid: no such class"]
    attributes = dict(definition["attributes"])
    activity = attributes["activity_id"]["enum"].get(str(activity_id))
    for key, value, caption in (
        ("class_uid", class_uid, definition["caption"]),
        ("category_uid", class_uid // 1000, definition["category"]),
        ("type_uid", class_uid * 100 + activity_id, f"{definition['caption']}: {activity}"),
    ):
        attributes[key] = {**attributes[key], "enum": {str(value): caption}}
    profiles = [None, *record.get("metadata", {}).get("profiles", [])]
    return list(object_faults(schema, record, {**definition, "attributes": attributes}, profiles, ""))


def object_faults(schema, value, definition, profiles, path):
    attributes = {key: each for key, each in definition["attributes"].items() if each.get("profile") in profiles}
    for key, attribute in attributes.items():
        if attribute.get("required") and key not in value:
            yield f"{path}{key}: is required"
    for rule in {"at_least_one", "just_one"} & definition.keys():
        present = sum(key in value for key in definition[rule])
        if present == 0 or (rule == "just_one" and present > 1):
            yield f"{path}: needs {rule} of {definition[rule]}"
    for key, member in value.items():
        attribute = attributes.get(key)
        if attribute is None:
            yield f"{path}{key}: is no attribute"
        elif attribute.get("array") and not isinstance(member, list):
            yield f"{path}{key}: is no array"
        else:
            for item in member if attribute.get("array") else [member]:
                yield from value_faults(schema, item, attribute["type"], profiles, path + key)
                yield from enum_faults(item, attribute, value, path + key)


def enum_faults(item, attribute, around, path):
    if "enum" not in attribute:
        return
    caption = attribute["enum"].get(str(item))
    if caption is None:
        yield f"{path}: {item!r} is not in the enum"
    elif item != 99 and around.get(attribute.get("sibling"), caption) != caption:
        yield f"{path}: its caption is {caption}"


def value_faults(schema, value, name, profiles, path):
    if name not in schema["types"]:
        if not isinstance(value, dict):
            yield f"{path}: is no object"
        elif name != "object":
            yield from object_faults(schema, value, schema["objects"][name], profiles, path + ".")
    elif name != "json_t":
        rules = schema["types"][name]
        primitive = PRIMITIVES[rules.get("type", name)]
        if not isinstance(value, primitive) or isinstance(value, bool) != (primitive is bool):
            yield f"{path}: {value!r} is no {name}"
        elif (
            (name == "ip_t" and not is_address(value))
            or ("regex" in rules and not re.search(rules["regex"], value))
            or ("max_len" in rules and len(value) > rules["max_len"])
            or ("range" in rules and not rules["range"][0] <= value <= rules["range"][1])
        ):
            yield f"{path}: {value!r} is no valid {name}"
