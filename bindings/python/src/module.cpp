// ecsnap._native: the C library's functions, one for one. A handle is a capsule, and is freed with its last reference,
// so a call's own arguments keep it alive while the GIL is released.
#include <new>

#include "conversion.hpp"

namespace ecsnap::python {
namespace {

constexpr const char* save_name = "ecsnap.save";
constexpr const char* editor_name = "ecsnap.editor";
constexpr const char* stream_name = "arrow_array_stream";

// The converters of PyArg_ParseTuple's "O&".

int to_save(PyObject* object, void* out) {
  return (*static_cast<ecsnap_save**>(out) = static_cast<ecsnap_save*>(PyCapsule_GetPointer(object, save_name))) !=
         nullptr;
}

int to_editor(PyObject* object, void* out) {
  return (*static_cast<ecsnap_editor**>(out) =
              static_cast<ecsnap_editor*>(PyCapsule_GetPointer(object, editor_name))) != nullptr;
}

// -1 and -2 become the C library's special positions.
int to_position(PyObject* object, void* out) {
  *static_cast<std::size_t*>(out) = static_cast<std::size_t>(PyLong_AsSsize_t(object));
  return PyErr_Occurred() == nullptr;
}

int to_entity(PyObject* object, void* out) {
  auto& entity = *static_cast<ecsnap_entity*>(out);
  return PyArg_ParseTuple(object, "II", &entity.slot, &entity.generation);
}

int to_limits(PyObject* object, void* out) {
  unsigned long long n[7] = {};
  if (PyArg_ParseTuple(object, "KKKKKKK", &n[0], &n[1], &n[2], &n[3], &n[4], &n[5], &n[6]) == 0) return 0;
  *static_cast<ecsnap_limits*>(out) = {n[0], n[1], n[2], n[3], n[4], n[5], n[6]};
  return 1;
}

/// Makes a call without the GIL, and raises its error.
template <class Call>
bool succeeds(Call call) {
  PyThreadState* const thread = PyEval_SaveThread();
  const ecsnap_code code = call();
  PyEval_RestoreThread(thread);
  if (code != ECSNAP_OK) raise_error(code);
  return code == ECSNAP_OK;
}

template <class Call>
PyObject* giving_none(Call call) {
  return succeeds(call) ? Py_NewRef(Py_None) : nullptr;
}

template <class Call>
PyObject* giving_value(Call call) {
  ecsnap_value* value = nullptr;
  return succeeds([&] { return call(&value); }) ? object_of(Tree(value).get()).release() : nullptr;
}

template <class Call>
PyObject* giving_entity(Call call) {
  ecsnap_entity entity = {};
  return succeeds([&] { return call(&entity); }) ? object_of(entity).release() : nullptr;
}

template <class Handle, void (*Free)(Handle*)>
PyObject* capsule_of(Handle* handle, const char* name) {
  PyObject* capsule = PyCapsule_New(handle, name, [](PyObject* self) {
    Free(static_cast<Handle*>(PyCapsule_GetPointer(self, PyCapsule_GetName(self))));
  });
  if (capsule == nullptr) Free(handle);
  return capsule;
}

template <class Call>
PyObject* giving_save(Call call) {
  ecsnap_save* save = nullptr;
  return succeeds([&] { return call(&save); }) ? capsule_of<ecsnap_save, ecsnap_close>(save, save_name) : nullptr;
}

void free_stream(ArrowArrayStream* stream) {
  if (stream->release != nullptr) stream->release(stream);
  delete stream;
}

/// What a function may be given. Each names the members that it takes.
struct Arguments {
  ecsnap_save* save = nullptr;
  ecsnap_editor* editor = nullptr;
  const char* path = nullptr;
  ecsnap_limits limits = {};
  std::size_t world = 0;
  std::size_t position = 0;
  ecsnap_entity entity = {};
  const char* key = nullptr;
  const char* field = nullptr;
  PyObject* value = nullptr;
  int flag = 0;
};

PyObject* get_version(PyObject* /*module*/, PyObject* /*given*/) { return PyUnicode_FromString(ecsnap_version()); }

PyObject* get_limits(PyObject* /*module*/, PyObject* given) {
  int tight = 0;
  if (PyArg_ParseTuple(given, "p", &tight) == 0) return nullptr;
  const ecsnap_limits l = tight != 0 ? ecsnap_tight_limits() : ecsnap_default_limits();
  const unsigned long long n[] = {l.decoded_bytes, l.memory_bytes, l.entities, l.pools,
                                  l.elements,      l.string_bytes, l.depth};
  return Py_BuildValue("KKKKKKK", n[0], n[1], n[2], n[3], n[4], n[5], n[6]);
}

PyObject* open_file(PyObject* /*module*/, PyObject* given) {
  Arguments a;
  if (PyArg_ParseTuple(given, "yO&", &a.path, to_limits, &a.limits) == 0) return nullptr;
  return giving_save([&](ecsnap_save** out) { return ecsnap_open(a.path, &a.limits, out); });
}

PyObject* open_bytes(PyObject* /*module*/, PyObject* given) {
  Arguments a;
  const char* data = nullptr;
  Py_ssize_t size = 0;
  if (PyArg_ParseTuple(given, "y#O&", &data, &size, to_limits, &a.limits) == 0) return nullptr;
  return giving_save(
      [&](ecsnap_save** out) { return ecsnap_open_bytes(data, static_cast<std::size_t>(size), &a.limits, out); });
}

PyObject* open_tick(PyObject* /*module*/, PyObject* given) {
  Arguments a;
  long long tick = 0;
  if (PyArg_ParseTuple(given, "yLO&", &a.path, &tick, to_limits, &a.limits) == 0) return nullptr;
  return giving_save([&](ecsnap_save** out) { return ecsnap_open_tick(a.path, tick, &a.limits, out); });
}

PyObject* list_ticks(PyObject* /*module*/, PyObject* given) {
  Arguments a;
  if (PyArg_ParseTuple(given, "yO&", &a.path, to_limits, &a.limits) == 0) return nullptr;
  return giving_value([&](ecsnap_value** out) { return ecsnap_ticks(a.path, &a.limits, out); });
}

PyObject* describe(PyObject* /*module*/, PyObject* given) {
  Arguments a;
  if (PyArg_ParseTuple(given, "O&", to_save, &a.save) == 0) return nullptr;
  return giving_value([&](ecsnap_value** out) { return ecsnap_describe(a.save, out); });
}

PyObject* get_schema(PyObject* /*module*/, PyObject* given) {
  Arguments a;
  if (PyArg_ParseTuple(given, "O&O&O&", to_save, &a.save, to_position, &a.world, to_position, &a.position) == 0)
    return nullptr;
  return giving_value([&](ecsnap_value** out) { return ecsnap_schema(a.save, a.world, a.position, out); });
}

PyObject* get_attachment(PyObject* /*module*/, PyObject* given) {
  Arguments a;
  ecsnap_value* value = nullptr;
  if (PyArg_ParseTuple(given, "O&O&", to_save, &a.save, to_position, &a.position) == 0 ||
      !succeeds([&] { return ecsnap_attachment(a.save, a.position, &value); }))
    return nullptr;
  const Tree owner(value);
  const ecsnap_text bytes = ecsnap_value_text(value);
  return PyBytes_FromStringAndSize(bytes.data, static_cast<Py_ssize_t>(bytes.size));
}

PyObject* verify(PyObject* /*module*/, PyObject* given) {
  Arguments a;
  if (PyArg_ParseTuple(given, "O&", to_save, &a.save) == 0) return nullptr;
  return giving_none([&] { return ecsnap_verify(a.save); });
}

PyObject* get_hash(PyObject* /*module*/, PyObject* given) {
  Arguments a;
  std::uint64_t hash = 0;
  if (PyArg_ParseTuple(given, "O&O&", to_save, &a.save, to_position, &a.world) == 0 ||
      !succeeds([&] { return ecsnap_hash(a.save, a.world, &hash); }))
    return nullptr;
  return PyLong_FromUnsignedLongLong(hash);
}

PyObject* diff(PyObject* /*module*/, PyObject* given) {
  Arguments a;
  ecsnap_save* other = nullptr;
  std::size_t most = 0;
  if (PyArg_ParseTuple(given, "O&O&pO&", to_save, &a.save, to_save, &other, &a.flag, to_position, &most) == 0)
    return nullptr;
  return giving_value([&](ecsnap_value** out) { return ecsnap_diff(a.save, other, a.flag, most, out); });
}

PyObject* get_field(PyObject* /*module*/, PyObject* given) {
  Arguments a;
  if (PyArg_ParseTuple(given, "O&O&O&O&y", to_save, &a.save, to_position, &a.world, to_position, &a.position, to_entity,
                       &a.entity, &a.field) == 0)
    return nullptr;
  return giving_value(
      [&](ecsnap_value** out) { return ecsnap_get(a.save, a.world, a.position, a.entity, a.field, out); });
}

PyObject* get_components(PyObject* /*module*/, PyObject* given) {
  Arguments a;
  if (PyArg_ParseTuple(given, "O&O&O&", to_save, &a.save, to_position, &a.world, to_entity, &a.entity) == 0)
    return nullptr;
  return giving_value([&](ecsnap_value** out) { return ecsnap_components(a.save, a.world, a.entity, out); });
}

PyObject* get_outline(PyObject* /*module*/, PyObject* given) {
  Arguments a;
  if (PyArg_ParseTuple(given, "O&O&", to_save, &a.save, to_position, &a.world) == 0) return nullptr;
  return giving_value([&](ecsnap_value** out) { return ecsnap_outline(a.save, a.world, out); });
}

PyObject* get_rows(PyObject* /*module*/, PyObject* given) {
  Arguments a;
  std::size_t batch = 0;
  if (PyArg_ParseTuple(given, "O&O&O&O&", to_save, &a.save, to_position, &a.world, to_position, &a.position,
                       to_position, &batch) == 0)
    return nullptr;
  return giving_value([&](ecsnap_value** out) { return ecsnap_rows(a.save, a.world, a.position, batch, out); });
}

PyObject* open_stream(PyObject* /*module*/, PyObject* given) {
  Arguments a;
  if (PyArg_ParseTuple(given, "O&O&O&p", to_save, &a.save, to_position, &a.world, to_position, &a.position, &a.flag) ==
      0)
    return nullptr;
  auto* stream = new (std::nothrow) ArrowArrayStream();
  if (stream == nullptr) return PyErr_NoMemory();
  Object capsule(capsule_of<ArrowArrayStream, free_stream>(stream, stream_name));
  const std::uint32_t flags = a.flag != 0 ? ECSNAP_STRINGS_AS_BYTES : 0;
  if (!capsule || !succeeds([&] { return ecsnap_stream(a.save, a.world, a.position, flags, stream); })) return nullptr;
  return capsule.release();
}

// The callers of what follows hold the editor's lock.

PyObject* edit(PyObject* /*module*/, PyObject* given) {
  Arguments a;
  if (PyArg_ParseTuple(given, "yO&", &a.path, to_limits, &a.limits) == 0 ||
      !succeeds([&] { return ecsnap_edit(a.path, &a.limits, &a.editor); }))
    return nullptr;
  return capsule_of<ecsnap_editor, ecsnap_editor_free>(a.editor, editor_name);
}

/// Takes the editor and a world, and then as many as there are of an entity, a pool, a field and a value.
bool parse_edit(PyObject* given, Arguments& a) {
  a.key = a.field = "";
  a.value = Py_None;
  return PyArg_ParseTuple(given, "O&O&|O&yyO", to_editor, &a.editor, to_position, &a.world, to_entity, &a.entity,
                          &a.key, &a.field, &a.value) != 0;
}

PyObject* editor_view(PyObject* /*module*/, PyObject* given) {
  Arguments a;
  if (PyArg_ParseTuple(given, "O&p", to_editor, &a.editor, &a.flag) == 0) return nullptr;
  return giving_save([&](ecsnap_save** out) { return ecsnap_editor_view(a.editor, a.flag, out); });
}

PyObject* editor_get(PyObject* /*module*/, PyObject* given) {
  Arguments a;
  if (!parse_edit(given, a)) return nullptr;
  return giving_value(
      [&](ecsnap_value** out) { return ecsnap_editor_get(a.editor, a.world, a.entity, a.key, a.field, out); });
}

PyObject* editor_set(PyObject* /*module*/, PyObject* given) {
  Arguments a;
  const Tree value = parse_edit(given, a) ? tree_of(a.value) : nullptr;
  if (!value) return nullptr;
  return giving_none([&] { return ecsnap_editor_set(a.editor, a.world, a.entity, a.key, a.field, value.get()); });
}

PyObject* editor_add(PyObject* /*module*/, PyObject* given) {
  Arguments a;
  if (PyArg_ParseTuple(given, "O&O&O&yO", to_editor, &a.editor, to_position, &a.world, to_entity, &a.entity, &a.key,
                       &a.value) == 0)
    return nullptr;
  const Tree value = tree_of(a.value);
  if (!value) return nullptr;
  return giving_none([&] { return ecsnap_editor_add(a.editor, a.world, a.entity, a.key, value.get()); });
}

PyObject* editor_remove(PyObject* /*module*/, PyObject* given) {
  Arguments a;
  if (!parse_edit(given, a)) return nullptr;
  return giving_none([&] { return ecsnap_editor_remove(a.editor, a.world, a.entity, a.key); });
}

PyObject* editor_create(PyObject* /*module*/, PyObject* given) {
  Arguments a;
  if (!parse_edit(given, a)) return nullptr;
  return giving_entity([&](ecsnap_entity* out) { return ecsnap_editor_create(a.editor, a.world, out); });
}

PyObject* editor_resolve(PyObject* /*module*/, PyObject* given) {
  Arguments a;
  if (!parse_edit(given, a)) return nullptr;
  return giving_entity([&](ecsnap_entity* out) { return ecsnap_editor_resolve(a.editor, a.world, a.entity, out); });
}

PyObject* editor_destroy(PyObject* /*module*/, PyObject* given) {
  Arguments a;
  if (!parse_edit(given, a)) return nullptr;
  return giving_none([&] { return ecsnap_editor_destroy(a.editor, a.world, a.entity); });
}

PyObject* editor_write(PyObject* /*module*/, PyObject* given) {
  Arguments a;
  if (PyArg_ParseTuple(given, "O&|y", to_editor, &a.editor, &a.path) == 0) return nullptr;
  return giving_none([&] { return ecsnap_editor_write(a.editor, a.path); });
}

constexpr PyMethodDef method(const char* name, PyCFunction function) { return {name, function, METH_VARARGS, nullptr}; }

PyMethodDef methods[] = {method("version", get_version),
                         method("limits", get_limits),
                         method("open_file", open_file),
                         method("open_bytes", open_bytes),
                         method("open_tick", open_tick),
                         method("ticks", list_ticks),
                         method("describe", describe),
                         method("schema", get_schema),
                         method("attachment", get_attachment),
                         method("verify", verify),
                         method("state_hash", get_hash),
                         method("diff", diff),
                         method("get", get_field),
                         method("components", get_components),
                         method("outline", get_outline),
                         method("rows", get_rows),
                         method("stream", open_stream),
                         method("edit", edit),
                         method("editor_view", editor_view),
                         method("editor_get", editor_get),
                         method("editor_set", editor_set),
                         method("editor_add", editor_add),
                         method("editor_remove", editor_remove),
                         method("editor_create", editor_create),
                         method("editor_resolve", editor_resolve),
                         method("editor_destroy", editor_destroy),
                         method("editor_write", editor_write),
                         {}};

PyModuleDef definition = {
    PyModuleDef_HEAD_INIT, "ecsnap._native", nullptr, -1, methods, nullptr, nullptr, nullptr, nullptr};

}  // namespace
}  // namespace ecsnap::python

// NOLINTNEXTLINE(readability-identifier-naming): Python names it
PyMODINIT_FUNC PyInit__native() {
  return ecsnap::python::import_types() ? PyModule_Create(&ecsnap::python::definition) : nullptr;
}
