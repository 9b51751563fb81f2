#include "reports/store/staged_table.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <system_error>
#include <utility>

#include "reports/files/draft.h"
#include "reports/store/errors.h"
#include "reports/store/schema.h"

namespace fakefleet {
namespace {

constexpr std::size_t kChunkBytes = std::size_t{64} << 10;

template <typename T>
T Read(const char*& in) {
  T value;
  std::memcpy(&value, in, sizeof(value));
  in += sizeof(value);
  return value;
}

std::string_view ReadBytes(const char*& in) {
  const auto size = Read<std::size_t>(in);
  return {std::exchange(in, in + size), size};
}

// Beside the database, since the system's temporary folder may be small or held in memory.
int OpenNamelessFile(const std::string& database_path) {
  // It never has a name, so no kill can leave it behind. Some file systems, such as NFS, cannot do that.
  const int nameless = open(FollowLinks(database_path).parent_path().c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
  if (nameless >= 0) return nameless;
  std::string name = database_path + "-XXXXXX";
  const int descriptor = mkstemp(name.data());
  if (descriptor >= 0) unlink(name.c_str());
  return descriptor;
}

}  // namespace

void StagedTable::BindCell(sqlite::Statement& insert, int parameter, const char*& in) {
  switch (Read<Tag>(in)) {
    case Tag::kNull:
      return insert.BindNull(parameter);
    case Tag::kInteger:
      return insert.BindInteger(parameter, Read<std::int64_t>(in));
    case Tag::kReal:
      return insert.BindReal(parameter, Read<double>(in));
    case Tag::kText:
      return insert.BindText(parameter, ReadBytes(in));
    case Tag::kBlob:
      return insert.BindBlob(parameter, ReadBytes(in));
  }
}

void StagedTable::InsertInto(sqlite::Connection& database, std::int64_t run_id) {
  std::optional<sqlite::Statement> insert;
  std::size_t rows_left = rows_, prepared_rows = 0;
  // Turns a chunk back into rows and inserts them, many to a statement.
  const auto insert_chunk = [&](std::string_view chunk) {
    for (const char* in = chunk.data(); in != chunk.data() + chunk.size();) {
      const std::size_t rows = std::min(rows_left, kRowsPerStatement);
      if (std::exchange(prepared_rows, rows) != rows) insert = database.Prepare(InsertSql(name_, rows));
      int parameter = 0;
      for (std::size_t row = 0; row < rows; ++row) {
        insert->BindInteger(++parameter, (run_id << kKeyBits) + Read<std::uint32_t>(in));
        for (std::size_t cell = 0; cell < cells_per_row_; ++cell) BindCell(*insert, ++parameter, in);
      }
      insert->Step();
      rows_left -= rows;
    }
  };
  if (file_ && std::fseek(file_.get(), 0, SEEK_SET) != 0) FailOnFile();
  std::string spilled;
  for (const std::size_t size : spilled_sizes_) {
    spilled.resize(size);
    if (std::fread(spilled.data(), 1, size, file_.get()) != size) FailOnFile();
    insert_chunk(spilled);
  }
  insert_chunk(chunk_);
}

void StagedTable::Encode(const NumberOrBlob& cell) {
  if (const auto* blob = std::get_if<Blob>(&cell)) return EncodeBytes(Tag::kBlob, blob->bytes);
  Encode(std::get<std::optional<std::int64_t>>(cell));
}

void StagedTable::EncodeBytes(Tag tag, std::string_view bytes) {
  Write(tag, bytes.size());
  chunk_ += bytes;
}

void StagedTable::EndBatch() {
  if (rows_ >> kKeyBits != 0)
    throw StoreError(fmt::format("{}: a run can store at most 2^{} rows of one kind", database_path_, kKeyBits));
  if (chunk_.size() < kChunkBytes) return;
  if (!file_) {
    const int descriptor = OpenNamelessFile(database_path_);
    if (descriptor < 0) FailOnFile();
    file_.reset(fdopen(descriptor, "w+b"));
    if (!file_) FailOnFile();
  }
  if (std::fwrite(chunk_.data(), 1, chunk_.size(), file_.get()) != chunk_.size()) FailOnFile();
  spilled_sizes_.push_back(chunk_.size());
  chunk_.clear();
}

void StagedTable::FailOnFile() const {
  const std::string cause = std::generic_category().message(errno);
  throw StoreError(fmt::format("{}: cannot keep the run's rows in its folder: {}", database_path_, cause));
}

}  // namespace fakefleet
