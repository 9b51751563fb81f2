#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>
#include <vector>

namespace fakefleet {

// Ids count up from zero within one run.
enum class NodeId : std::uint32_t {};
enum class JobSeriesId : std::uint32_t {};
enum class PodSeriesId : std::uint32_t {};
enum class DeviceSetId : std::uint32_t {};
enum class MessageId : std::uint32_t {};

template <typename T>
concept Id = std::is_enum_v<T> && std::is_unsigned_v<std::underlying_type_t<T>>;

// "No such thing", in records and hot structures where std::optional would double the size.
template <Id T>
inline constexpr T kNo{std::numeric_limits<std::underlying_type_t<T>>::max()};

template <Id T>
constexpr std::size_t Index(T id) {
  return static_cast<std::size_t>(id);
}

template <Id T>
constexpr T IdAt(std::size_t index) {
  return static_cast<T>(index);
}

// A vector that only one kind of id can index.
template <Id Key, typename Value>
class IdVector {
 public:
  IdVector() = default;
  explicit IdVector(std::size_t count, const Value& value = {}) : values_(count, value) {}

  Value& operator[](Key id) { return values_[Index(id)]; }
  const Value& operator[](Key id) const { return values_[Index(id)]; }

  Key Add(Value value) {
    values_.push_back(std::move(value));
    return IdAt<Key>(values_.size() - 1);
  }
  // The value at `id`, after adding default values up to it if need be.
  Value& Reach(Key id) {
    if (Index(id) >= values_.size()) values_.resize(Index(id) + 1);
    return values_[Index(id)];
  }
  void Reserve(std::size_t count) { values_.reserve(count); }

  [[nodiscard]] std::size_t size() const { return values_.size(); }
  [[nodiscard]] bool empty() const { return values_.empty(); }
  [[nodiscard]] auto begin() { return values_.begin(); }
  [[nodiscard]] auto end() { return values_.end(); }
  [[nodiscard]] auto begin() const { return values_.begin(); }
  [[nodiscard]] auto end() const { return values_.end(); }

 private:
  std::vector<Value> values_;
};

// The first `count` ids, for a range-based loop.
template <Id T>
class IdsBelow {
 public:
  struct Iterator {
    std::size_t index;
    T operator*() const { return IdAt<T>(index); }
    void operator++() { ++index; }
    bool operator==(const Iterator&) const = default;
  };
  explicit IdsBelow(std::size_t count) : count_(count) {}
  [[nodiscard]] Iterator begin() const { return {0}; }
  [[nodiscard]] Iterator end() const { return {count_}; }

 private:
  std::size_t count_;
};

}  // namespace fakefleet
