#pragma once

#include "doctor/checkup.h"
#include "serve_flags.h"

namespace poolbook {

// What `serve` would be started with.
struct Setup {
  const ServeFlags& flags;
  Command command;
};

// Each tries one part of a set-up if that is configured, changes nothing, and throws nothing. doctor.cc lists them.
void examine_store(const Setup& setup, Checkup& checkup);
void examine_access(const Setup& setup, Checkup& checkup);
void examine_kubernetes(const Setup& setup, Checkup& checkup);
void examine_aws(const Setup& setup, Checkup& checkup);

}  // namespace poolbook
