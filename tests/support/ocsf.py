"""Holds records against the OCSF schema's own files, which are not JSON Schema."""

import functools
import json
import re

PRIMITIVES = {"boolean_t": bool, "integer_t": int, "long_t": int, "float_t": (int, float), "string_t": str}


def merged(under, over):
    if not (isinstance(under, dict) and isinstance(over, dict)):
        return over
    return {**under, **{key: merged(under.get(key), value) for key, value in over.items()}}


class Schema:
    def __init__(self, folder):
        self.folder = folder
        self.dictionary = self.read("dictionary.json")
        self.categories = self.read("categories.json")["attributes"]
        self.files = {
            (part, (definition := self.read(path))["name"]): definition
            for part in ("events", "objects")
            for path in (folder / part).rglob("*.json")
        }
        self.classes = {0: self.resolve("events", "base_event")}
        for (part, name), definition in self.files.items():
            if part == "events" and "uid" in definition:
                resolved = self.resolve(part, name)
                self.classes[self.categories[resolved["category"]]["uid"] * 1000 + definition["uid"]] = resolved

    def read(self, path):
        return json.loads((self.folder / path).read_text())

    @functools.cache
    def resolve(self, part, name):
        """A class or object, with what it extends and includes. An attribute of a profile names that profile."""
        own = self.files[part, name]
        attributes = dict(own["attributes"])
        included = {}
        for profile in map(self.read, attributes.pop("$include", [])):
            included.update({key: {**each, "profile": profile["name"]} for key, each in profile["attributes"].items()})
        inherited = self.resolve(part, own["extends"]) if "extends" in own else {}
        resolved = merged(inherited, {**own, "attributes": merged(included, attributes)})
        return {**resolved, "constraints": own.get("constraints", inherited.get("constraints", {}))}

    def faults(self, record):
        """What is wrong with a record, in words."""
        definition = self.classes.get(record.get("class_uid"))
        if definition is None:
            return ["class_uid: no such class"]
        category = self.categories.get(definition["category"], {"uid": 0, "caption": "Uncategorized"})
        activity = definition["attributes"]["activity_id"]["enum"].get(str(record.get("activity_id")), {})
        type_uid = record["class_uid"] * 100 + record.get("activity_id", 0)
        # The schema's compiler makes these three.
        computed = {
            "class_uid": {str(record["class_uid"]): definition},
            "category_uid": {str(category["uid"]): category},
            "type_uid": {str(type_uid): {"caption": f"{definition['caption']}: {activity.get('caption')}"}},
        }
        attributes = {**definition["attributes"]}
        attributes.update({key: {**attributes[key], "enum": enum} for key, enum in computed.items()})
        profiles = [None, *record.get("metadata", {}).get("profiles", [])]
        return list(self._object_faults(record, {**definition, "attributes": attributes}, profiles, ""))

    def _object_faults(self, value, definition, profiles, path):
        attributes = {
            key: merged(self.dictionary["attributes"][key], each)
            for key, each in definition["attributes"].items()
            if each.get("profile") in profiles
        }
        for key, attribute in attributes.items():
            if attribute.get("requirement") == "required" and key not in value:
                yield f"{path}{key}: is required"
        for rule, keys in definition["constraints"].items():
            present = sum(key in value for key in keys)
            if present == 0 or (rule == "just_one" and present > 1):
                yield f"{path}: needs {rule} of {keys}"
        for key, member in value.items():
            attribute = attributes.get(key)
            if attribute is None or "@deprecated" in attribute:
                yield f"{path}{key}: is no attribute of {definition['name']}"
            elif attribute.get("is_array") and not isinstance(member, list):
                yield f"{path}{key}: is no array"
            else:
                for item in member if attribute.get("is_array") else [member]:
                    yield from self._value_faults(item, attribute, profiles, path + key)
                    yield from self._enum_faults(item, attribute, value, path + key)

    def _enum_faults(self, item, attribute, around, path):
        if "enum" not in attribute:
            return
        choice = attribute["enum"].get(str(item))
        if choice is None:
            yield f"{path}: {item!r} is not in the enum"
        elif item != 99 and around.get(attribute.get("sibling"), choice["caption"]) != choice["caption"]:
            yield f"{path}: its caption is {choice['caption']}"

    def _value_faults(self, value, attribute, profiles, path):
        name, types = attribute["type"], self.dictionary["types"]["attributes"]
        if name not in types:
            if not isinstance(value, dict):
                yield f"{path}: is no object"
            elif name != "object":
                yield from self._object_faults(value, self.resolve("objects", name), profiles, path + ".")
        elif name != "json_t":
            rules = types[name]
            primitive = PRIMITIVES[rules.get("type", name)]
            if not isinstance(value, primitive) or isinstance(value, bool) != (primitive is bool):
                yield f"{path}: {value!r} is no {name}"
            elif (
                ("regex" in rules and not re.search(rules["regex"], value))
                or ("max_len" in rules and len(value) > rules["max_len"])
                or ("range" in rules and not rules["range"][0] <= value <= rules["range"][1])
            ):
                yield f"{path}: {value!r} is no valid {name}"
