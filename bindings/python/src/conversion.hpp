// Between Python's objects and the C library's values. What fails gives null or false, and sets Python's exception.
#pragma once

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <memory>

#include "ecsnap/ecsnap.h"

namespace ecsnap::python {

struct Release {
  void operator()(PyObject* object) const noexcept { Py_DECREF(object); }
  void operator()(ecsnap_value* value) const noexcept { ecsnap_value_free(value); }
};
using Object = std::unique_ptr<PyObject, Release>;
using Tree = std::unique_ptr<ecsnap_value, Release>;

/// Finds the classes and functions of `ecsnap._values` and `ecsnap._errors`. Everything else here needs them.
[[nodiscard]] bool import_types();

/// Raises `ecsnap.Error` with this thread's last message.
void raise_error(ecsnap_code code);

[[nodiscard]] Object object_of(const ecsnap_value* value);
[[nodiscard]] Object object_of(ecsnap_entity entity);
[[nodiscard]] Tree tree_of(PyObject* object) noexcept;

}  // namespace ecsnap::python
