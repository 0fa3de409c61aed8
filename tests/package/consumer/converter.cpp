// A tool built against the installed ecsnap::interchange: a save to a model folder, and back.
#include <cstdio>
#include <ecsnap/interchange.hpp>

int main(int argc, char** argv) {
  namespace interchange = ecsnap::interchange;
  if (argc != 3) return 2;
  const auto fail = [](const ecsnap::Error& error) {
    std::fprintf(stderr, "%s\n", error.message().c_str());
    return 1;
  };
  const auto saved = interchange::read(argv[1]);
  if (!saved) return fail(saved.error());
  if (const auto written = interchange::write_folder(*saved, argv[2]); !written) return fail(written.error());
  const auto copy = interchange::read(argv[2]);
  if (!copy) return fail(copy.error());
  const ecsnap::Snapshotter snap;
  return snap.hash(*saved).value_or(0) == snap.hash(*copy).value_or(1) ? 0 : 1;
}
