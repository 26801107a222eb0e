#include "store/mirror.h"

namespace poolbook::mirror {

Layout layout_of(capnp::Type type) {
  Layout layout{.kind = type.which()};
  if (type.isList()) layout.parts.push_back(layout_of(type.asList().getElementType()));
  if (!type.isStruct()) return layout;
  const auto sizes = type.asStruct().getProto().getStruct();
  layout.data_words = sizes.getDataWordCount();
  layout.pointers = sizes.getPointerCount();
  for (const capnp::StructSchema::Field field : type.asStruct().getFields())
    layout.parts.emplace_back(layout_of(field.getType())).offset = field.getProto().getSlot().getOffset();
  return layout;
}

}  // namespace poolbook::mirror
