#include "doctor/checkup.h"

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>

namespace poolbook {

void Checkup::add(std::string area, std::string name, Diagnosis diagnosis) {
  diagnosis.detail = boost::locale::conv::utf_to_utf<char>(diagnosis.detail);  // It can quote any file's name.
  checks_.push_back({std::move(area), std::move(name), std::move(diagnosis)});
}

bool Checkup::attempt(std::string area, std::string name, const std::function<Diagnosis()>& diagnose) {
  Diagnosis diagnosis;
  try {
    diagnosis = diagnose();
  } catch (const std::exception& failure) {
    diagnosis = Diagnosis::failed(failure.what());
  }
  add(std::move(area), std::move(name), std::move(diagnosis));
  return checks_.back().diagnosis.status != Diagnosis::Status::failed;
}

void Checkup::add_all(const Checkup& other) {
  checks_.insert(checks_.end(), other.checks_.begin(), other.checks_.end());
}

std::size_t Checkup::count(Diagnosis::Status status) const {
  return std::ranges::count(checks_, status, [](const Check& check) { return check.diagnosis.status; });
}

}  // namespace poolbook
