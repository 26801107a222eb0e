#include "commands.h"

namespace poolbook {

void add_kubeconfig(Command /*program*/) {}

}  // namespace poolbook
