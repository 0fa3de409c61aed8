#pragma once

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>

#include "chart.hpp"
#include "timing.hpp"

namespace bench {

// Upper bounds on ours divided by the peer's.
struct Targets {
  std::optional<double> save{};
  std::optional<double> load{};
  std::optional<double> size{};
};

// Prints each row as soon as it is measured, and counts the targets.
class Report {
 public:
  // The title is printed with the first row, so a section with no selected row prints nothing.
  void begin_section(std::string title);
  void add_comparison(const std::string& row, const Comparison& comparison, const Targets& targets);
  void add_ratio(const std::string& row, const char* label, std::optional<double> ours, std::optional<double> peer,
                 std::optional<double> target = {});
  void add_figure(const std::string& row, const char* label, double value, double target);
  void add_worst_case(const std::string& row, const char* call, double seconds, double megabytes, double target);
  void add_skipped(const std::string& row, const std::string& reason);

  // The comparisons of which both sides ran.
  const std::vector<ChartRow>& ratios() const { return ratios_; }
  bool empty() const { return rows_ == 0; }
  void print_summary() const;

 private:
  void begin_row(std::initializer_list<const char*> columns);
  void print_verdict(double value, double target);

  std::optional<std::string> title_;
  std::vector<ChartRow> ratios_;
  std::size_t rows_ = 0;
  std::size_t met_ = 0;
  std::size_t missed_ = 0;
};

}  // namespace bench
