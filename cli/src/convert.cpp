#include <algorithm>

#include "commands.hpp"
#include "ecsnap/core/detail/parse.hpp"
#include "output.hpp"
#include "rewrite.hpp"
#include "terminal.hpp"

namespace ecsnap::cli {
namespace {

Result<SaveOptions> options_for(const OptionalText& codec, const OptionalText& level) {
  SaveOptions options;
  if (codec) {
    constexpr std::array all = {Codec::none, Codec::lz4, Codec::zstd};
    const auto place = static_cast<std::size_t>(
        std::ranges::find(all, *codec, [](Codec one) { return to_string(one); }) - all.begin());
    if (place == all.size())
      return detail::fail(ErrorCode::invalid_argument, "--codec is ", detail::quote(*codec),
                          "; it must be none, lz4 or zstd");
    options.codec = all[place];
  }
  if (level) {
    options.level = detail::parse_whole<int>(*level).value_or(0);
    if (options.level < 1 || options.level > 22)
      return detail::fail(ErrorCode::invalid_argument, "--level is ", detail::quote(*level),
                          "; it must be from 1 to 22");
  }
  return options;
}

}  // namespace

Result<void> convert(Input file, const std::string& out, const OptionalText& codec, const OptionalText& level) {
  ECSNAP_TRY_VALUE(options, options_for(codec, level));
  ECSNAP_TRY_VALUE(output, Output::by_name(out, file.limits()));
  options.format = file.output_format();
  const Rewrite rewrite(file.name(), out);
  if (!output.binary()) {
    if (codec || level) print_note("--codec and --level apply only to a binary file");
    ECSNAP_TRY_VALUE(document, file.document());
    ECSNAP_TRY(rewrite.check_unchanged());
    return output.write(document, options);
  }
  if (level && options.codec != Codec::zstd) print_note("--level applies only to zstd");
  ECSNAP_TRY_VALUE(snapshot, file.snapshot());
  ECSNAP_TRY(rewrite.check_unchanged());
  return output.write(snapshot, options);
}

}  // namespace ecsnap::cli
