#include "sim/scheduler/plugins/registry.h"

namespace fakefleet {
namespace {

// Empty when no node lists any, so that pods are then alike whatever their images.
std::vector<std::string> ImagesOf(const PodTemplate& pod, const Nodes& nodes) {
  std::vector<std::string> images;
  if (!nodes.have_images()) return images;
  for (const Container& container : pod.containers) {
    const std::string& image = container.image;
    const std::size_t last = image.find_last_of(":/");
    images.push_back(last != std::string::npos && image[last] == ':' ? image : image + ":latest");
  }
  return images;
}

class ImageLocality : public ShapePlugin {
 public:
  ImageLocality(const Shape& shape, PluginHandle& handle) : ShapePlugin(shape, handle) {
    traits_ = {.filters = false, .scoring = Scoring::kByNode};
  }

  std::int32_t Score(NodeAs node) const override {
    if (images_.empty()) return 0;
    constexpr std::int64_t kLeast = 23 << 20;
    const auto most = (std::int64_t{1000} << 20) * static_cast<std::int64_t>(images_.size());
    const Nodes& nodes = cluster_.nodes();
    std::int64_t bytes = 0;
    for (const std::string& image : images_) {
      const auto present = ObjectOf(node).image_bytes.find(image);
      if (present == ObjectOf(node).image_bytes.end()) continue;
      const double spread = static_cast<double>(nodes.CountWithImage(image)) / static_cast<double>(nodes.size());
      const double scaled = std::min(static_cast<double>(present->second) * spread, static_cast<double>(most));
      bytes += static_cast<std::int64_t>(scaled);
    }
    return static_cast<std::int32_t>(100 * (std::clamp(bytes, kLeast, most) - kLeast) / (most - kLeast));
  }

  static std::weak_ordering Compare(const Shape& a, const Shape& b, const Nodes& nodes) {
    return ImagesOf(*a.pod, nodes) <=> ImagesOf(*b.pod, nodes);
  }

 private:
  std::vector<std::string> images_ = ImagesOf(*shape_.pod, cluster_.nodes());
};

}  // namespace

const PluginSpec kImageLocality{.name = Name(Plugin::kImageLocality),
                                .id = Plugin::kImageLocality,
                                .reads = Reads::kNodeKind,
                                .compare = ImageLocality::Compare,
                                .prepare = Prepare<ImageLocality>};

}  // namespace fakefleet
