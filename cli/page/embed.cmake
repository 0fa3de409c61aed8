# Joins the page's files into one, and writes that as C++: cmake -DOUTPUT=report_page.cpp -P embed.cmake
cmake_minimum_required(VERSION 3.21)

# A browser hashes a script after it has changed CRLF to LF.
function(read_files result)
  set(all "")
  foreach(name IN LISTS ARGN)
    file(READ ${CMAKE_CURRENT_LIST_DIR}/${name} text)
    string(REPLACE "\r" "" text "${text}")
    string(APPEND all "${text}")
  endforeach()
  set(${result} "${all}" PARENT_SCOPE)
endfunction()

# The Content-Security-Policy admits the page's own style and script by their SHA-256 in base 64, and nothing else.
function(policy_hash result text)
  set(alphabet "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/")
  string(SHA256 hex "${text}")
  set(digits "")
  foreach(at RANGE 0 63 3)
    string(SUBSTRING "${hex}00" ${at} 3 bits)
    foreach(part "0x${bits} >> 6" "0x${bits} & 63")
      math(EXPR index "${part}")
      string(SUBSTRING "${alphabet}" ${index} 1 digit)
      string(APPEND digits "${digit}")
    endforeach()
  endforeach()
  string(SUBSTRING "${digits}" 0 43 digits)
  set(${result} "sha256-${digits}=" PARENT_SCOPE)
endfunction()

read_files(page page.html)
read_files(style page.css)
read_files(script dom.js json.js model.js search.js values.js overview.js plot.js schemas.js tree.js inspector.js
  visits.js app.js)
policy_hash(style_hash "${style}")
policy_hash(script_hash "${script}")
string(CONFIGURE "${page}" page @ONLY)

# As numbers, since MSVC limits the length of a string literal.
string(HEX "${page}" hex)
string(REGEX REPLACE "(................................)" "\\1\n" hex "${hex}")
string(REGEX REPLACE "([0-9a-f][0-9a-f])" "0x\\1," bytes "${hex}")
file(WRITE ${OUTPUT} "// Generated from cli/page by embed.cmake.
#include <string_view>

namespace ecsnap::cli {

std::string_view report_page() noexcept {
  static const unsigned char bytes[] = {
${bytes}};
  return {reinterpret_cast<const char*>(bytes), sizeof(bytes)};
}

}  // namespace ecsnap::cli
")
