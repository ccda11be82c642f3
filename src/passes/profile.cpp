// The text form of profiles.
#include "passes/profile.hpp"

#include <algorithm>

#include "samebits/error.hpp"

namespace samebits::passes {
namespace {

constexpr auto named = std::to_array<NamedProfile>({
    {"portable", ""},
    {"float", "f32,fma,rsqrt-estimate"},
    {"double", "float,f64,f64-fma,i64"},
});

std::string listed(const auto& entries, std::string_view separator, const auto& is_wanted) {
  std::string list;
  for (const auto& entry : entries)
    if (is_wanted(entry)) list.append(list.empty() ? "" : separator).append(entry.name);
  return list;
}

void add(Profile& profile, std::string_view list) {
  while (!list.empty()) {
    const std::string_view name = list.substr(0, list.find(','));
    list.remove_prefix(std::min(name.size() + 1, list.size()));
    if (const auto* group = std::ranges::find(named, name, &NamedProfile::name); group != named.end()) {
      add(profile, group->features);
    } else if (const auto* feature = std::ranges::find(features, name, &Feature::name); feature != features.end()) {
      profile.*feature->member = true;
    } else {
      const auto all = [](const auto&) { return true; };
      throw Error(ErrorKind::BadInput, "there is no profile '" + std::string(name) + "'; choose one of " +
                                           listed(named, ", ", all) +
                                           ", and add any of these after commas: " + listed(features, ", ", all));
    }
  }
}

}  // namespace

std::string to_string(const Profile& profile) {
  const std::string list = listed(features, ",", [&](const Feature& feature) { return profile.*feature.member; });
  return list.empty() ? "portable" : list;
}

bool satisfies(const Profile& device, const Profile& wanted) {
  return std::ranges::all_of(features, [&](const Feature& f) { return device.*f.member || !(wanted.*f.member); });
}

std::span<const NamedProfile> named_profiles() { return named; }

Profile parse_profile(std::string_view text) {
  Profile profile = {.execution = Execution::Shader};
  for (const Feature& feature : features) profile.*feature.member = false;
  add(profile, text);
  if (profile.keeps_subnormals && profile.flushes_subnormals)
    throw Error(ErrorKind::BadInput, "no device both keeps subnormals and flushes them; name one of the two");
  return profile;
}

}  // namespace samebits::passes
