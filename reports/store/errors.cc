#include "reports/store/errors.h"

#include <fmt/format.h>

namespace fakefleet {

NotADatabase::NotADatabase(std::string_view path)
    : StoreRefused(fmt::format("{}: not a fakefleet database; name another file", path)) {}

DamagedDatabase::DamagedDatabase(std::string_view path, std::string_view sign)
    : StoreRefused(fmt::format("{}: the database is damaged ({}); restore it, or name another file", path, sign)) {}

}  // namespace fakefleet
