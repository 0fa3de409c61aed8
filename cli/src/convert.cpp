#include <algorithm>

#include "commands.hpp"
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
      return fail(ErrorCode::invalid_argument, "--codec is ", quote(*codec), "; it must be none, lz4 or zstd");
    options.codec = all[place];
  }
  if (level) {
    const std::uint32_t number = number_from(*level).value_or(0);
    if (number < 1 || number > 22)
      return fail(ErrorCode::invalid_argument, "--level is ", quote(*level), "; it must be from 1 to 22");
    options.level = static_cast<int>(number);
  }
  return options;
}

}  // namespace

Result<void> convert(Input file, const std::string& out, const OptionalText& codec, const OptionalText& level) {
  ECSNAP_TRY_VALUE(options, options_for(codec, level));
  ECSNAP_TRY_VALUE(output, Output::by_name(out, file.limits()));
  const Rewrite rewrite(file.name(), out);
  if (!output.binary() && (codec || level)) print_note("--codec and --level apply only to a binary file");
  if (output.binary() && level && options.codec != Codec::zstd) print_note("--level applies only to zstd");
  ECSNAP_TRY_VALUE(snapshot, file.snapshot());
  options.format = file.output_format();
  ECSNAP_TRY(rewrite.check_unchanged());
  Result<void> written = output.write(snapshot, options);
  // JSON is written only of values that have been checked, and a fault in those is the input's.
  if (!written && !output.binary()) ECSNAP_TRY(file.check(snapshot));
  return written;
}

}  // namespace ecsnap::cli
