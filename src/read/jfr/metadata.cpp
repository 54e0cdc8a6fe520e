// The metadata is a table of strings, and then a tree like XML:
//
//   <root><metadata>
//     <class id="33" name="jdk.ThreadPark">
//       <field name="duration" class="7"><annotation class="90" value="TICKS"/></field>
//       <field name="stackTrace" class="12" constantPool="true"/>
#include "read/jfr/metadata.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "model/sample_type.h"

namespace proflens::jfr {
namespace {

struct Element {
  std::string_view name;
  std::vector<std::pair<std::string_view, std::string_view>> attributes;
  std::vector<Element> children;

  std::string_view operator[](std::string_view key) const {
    for (const auto& [known, value] : attributes) {
      if (known == key) return value;
    }
    return {};
  }
};

Element read_element(ChunkCursor& cursor, const std::vector<std::string>& strings, int depth) {
  constexpr int max_depth = 32;
  if (depth == max_depth) throw cursor.error("the metadata is nested deeper than the limit of 32");
  const auto text = [&]() -> std::string_view {
    const uint64_t index = cursor.integer();
    if (index >= strings.size()) throw cursor.error("the metadata names a string that it lacks");
    return strings[index];
  };
  Element element{.name = text()};
  for (uint64_t left = cursor.count(); left > 0; --left) {
    const std::string_view key = text();
    element.attributes.emplace_back(key, text());
  }
  for (uint64_t left = cursor.count(); left > 0; --left) {
    element.children.push_back(read_element(cursor, strings, depth + 1));
  }
  return element;
}

Encoding encoding_of(std::string_view type) {
  if (type == "long" || type == "int" || type == "short" || type == "char")
    return Encoding::integer;
  if (type == "boolean" || type == "byte") return Encoding::byte;
  if (type == "float") return Encoding::float32;
  if (type == "double") return Encoding::float64;
  return type == "java.lang.String" ? Encoding::string : Encoding::structure;
}

TypeIndex class_of(const Element& element, const Metadata& metadata) {
  const auto id = parse_integer<uint64_t>(element["class"]);
  return id ? metadata.with_id(*id) : no_id<TypeIndex>;
}

Field field_of(const Element& element, const Metadata& metadata, const ChunkCursor& place) {
  Field field{.name = std::string(element["name"]),
              .type = class_of(element, metadata),
              .is_key = element["constantPool"] == "true",
              .is_array = element["dimension"] == "1"};
  if (field.type == no_id<TypeIndex>) {
    throw place.error(fmt::format("the type of the field '{}' is not defined", field.name));
  }
  if (!field.is_key) field.encoding = metadata.types[field.type].encoding;
  field.is_int = !field.is_key && metadata.types[field.type].name == "int";
  for (const Element& annotation : element.children) {
    const TypeIndex type = class_of(annotation, metadata);
    if (type == no_id<TypeIndex> || metadata.types[type].name != "jdk.jfr.Timespan") continue;
    const std::string_view unit = annotation["value"].empty() ? "ns" : annotation["value"];
    if (const auto known = find_scaled_unit(unit))
      field.unit_in_ns = static_cast<int64_t>(known->factor);
  }
  return field;
}

}  // namespace

size_t Type::field_named(std::string_view wanted) const {
  const auto found = std::ranges::find(fields, wanted, &Field::name);
  return found == fields.end() ? no_field : static_cast<size_t>(found - fields.begin());
}

TypeIndex Metadata::named(std::string_view name) const {
  const auto found = std::ranges::find(types, name, &Type::name);
  return found == types.end() ? no_id<TypeIndex> : id_at<TypeIndex>(found - types.begin());
}

Metadata read_metadata(ChunkCursor cursor) {
  const ChunkCursor start = cursor;
  cursor = cursor.take_event();
  if (cursor.integer() != 0) throw start.error("the chunk's metadata is not where its header says");
  for (int skipped = 0; skipped < 3; ++skipped) cursor.integer();  // time, duration and id
  std::vector<std::string> strings;
  for (uint64_t left = cursor.count(); left > 0; --left) {
    strings.push_back(cursor.string(cursor.string_tag()));
  }
  const Element root = read_element(cursor, strings, 0);

  Metadata metadata;
  std::vector<const Element*> classes;
  for (const Element& part : root.children) {
    for (const Element& element : part.children) {
      if (part.name != "metadata" || element.name != "class") continue;
      const auto id = parse_integer<uint64_t>(element["id"]);
      if (!id) throw start.error(fmt::format("the type '{}' has no id", element["name"]));
      metadata.by_id[*id] =
          metadata.types.add({std::string(element["name"]), encoding_of(element["name"])});
      classes.push_back(&element);
    }
  }
  for (const TypeIndex type : metadata.types.ids()) {
    for (const Element& element : classes[index_of(type)]->children) {
      if (element.name != "field") continue;
      metadata.types[type].fields.push_back(field_of(element, metadata, start));
    }
    const std::vector<Field>& fields = metadata.types[type].fields;
    metadata.types[type].has_only_integers =
        !fields.empty() && std::ranges::all_of(fields, [](const Field& field) {
          return field.encoding == Encoding::integer && !field.is_array;
        });
  }
  return metadata;
}

}  // namespace proflens::jfr
