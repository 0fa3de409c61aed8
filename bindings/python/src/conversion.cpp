#include "conversion.hpp"

#include <cstring>
#include <vector>

namespace ecsnap::python {
namespace {

// They last as long as the interpreter.
PyObject* entity_type = nullptr;
PyObject* shared_type = nullptr;
PyObject* simplified = nullptr;
PyObject* error_for = nullptr;

/// Turns a value that is too deep, or that holds itself, into a RecursionError.
class Descent {
 public:
  Descent() noexcept : entered_(Py_EnterRecursiveCall(" in a value of a save") == 0) {}
  Descent(const Descent&) = delete;
  Descent& operator=(const Descent&) = delete;
  ~Descent() {
    if (entered_) Py_LeaveRecursiveCall();
  }
  explicit operator bool() const noexcept { return entered_; }

 private:
  bool entered_;
};

Object none() { return Object(Py_NewRef(Py_None)); }
Py_ssize_t signed_size(std::size_t size) { return static_cast<Py_ssize_t>(size); }

Object text_or_bytes(ecsnap_text text) {
  Object decoded(PyUnicode_DecodeUTF8(text.data, signed_size(text.size), nullptr));
  if (decoded || PyErr_ExceptionMatches(PyExc_UnicodeDecodeError) == 0) return decoded;
  PyErr_Clear();
  return Object(PyBytes_FromStringAndSize(text.data, signed_size(text.size)));
}

template <class Make>
Object list_of(std::size_t size, Make make) {
  Object list(PyList_New(signed_size(size)));
  for (std::size_t i = 0; list && i < size; ++i) {
    Object item = make(i);
    if (!item || PyList_SetItem(list.get(), signed_size(i), item.release()) != 0) return nullptr;
  }
  return list;
}

// An object with a repeated key becomes a list of pairs, so that nothing is lost.
Object members_of(const ecsnap_value* value) {
  const std::size_t size = ecsnap_value_size(value);
  Object pairs = list_of(size, [&](std::size_t i) {
    const ecsnap_text name = ecsnap_value_key(value, i);
    const Object key(PyUnicode_DecodeUTF8(name.data, signed_size(name.size), "surrogateescape"));
    const Object member = key ? object_of(ecsnap_value_item(value, i)) : nullptr;
    return Object(member ? PyTuple_Pack(2, key.get(), member.get()) : nullptr);
  });
  Object members(pairs ? PyDict_New() : nullptr);
  if (!members || PyDict_MergeFromSeq2(members.get(), pairs.get(), 1) != 0) return nullptr;
  return PyDict_Size(members.get()) == signed_size(size) ? std::move(members) : std::move(pairs);
}

Tree made(ecsnap_value* value) {
  if (value == nullptr) PyErr_NoMemory();
  return Tree(value);
}

Tree integer_tree(PyObject* object) {
  int overflow = 0;
  const long long number = PyLong_AsLongLongAndOverflow(object, &overflow);
  if (overflow == 0) return made(ecsnap_new_int(number));
  const unsigned long long large = PyLong_AsUnsignedLongLong(object);
  if (PyErr_Occurred() == nullptr) return made(ecsnap_new_uint(large));
  PyErr_Clear();
  const Object error(PyObject_CallFunction(error_for, "ss", "invalid_argument", "an integer has more than 64 bits"));
  if (error) PyErr_SetObject(reinterpret_cast<PyObject*>(Py_TYPE(error.get())), error.get());
  return nullptr;
}

Object encoded(PyObject* text) {
  if (PyBytes_Check(text)) return Object(Py_NewRef(text));
  if (PyUnicode_Check(text)) return Object(PyUnicode_AsEncodedString(text, "utf-8", "surrogateescape"));
  return Object(PyErr_Format(PyExc_TypeError, "the key %R is not a string; give a map as a list of pairs", text));
}

ecsnap_text text_in(const Object& bytes) {
  return {PyBytes_AsString(bytes.get()), static_cast<std::size_t>(PyBytes_Size(bytes.get()))};
}

// It works on a copy, since converting an item can run code that changes the original.
Tree nested_tree(PyObject* object, bool has_keys) {
  const Object items(has_keys ? PyDict_Items(object) : PySequence_List(object));
  if (!items) return nullptr;
  std::vector<Object> names;
  std::vector<ecsnap_text> keys;
  std::vector<Tree> parts;
  for (Py_ssize_t i = 0; i < PyList_Size(items.get()); ++i) {
    PyObject* item = PyList_GetItem(items.get(), i);
    if (has_keys) {
      if (!names.emplace_back(encoded(PyTuple_GetItem(item, 0)))) return nullptr;
      keys.push_back(text_in(names.back()));
    }
    if (!parts.emplace_back(tree_of(has_keys ? PyTuple_GetItem(item, 1) : item))) return nullptr;
  }
  std::vector<ecsnap_value*> given(parts.size());
  for (std::size_t i = 0; i < parts.size(); ++i) given[i] = parts[i].release();
  return made(has_keys ? ecsnap_new_object(keys.data(), given.data(), given.size())
                       : ecsnap_new_list(given.data(), given.size()));
}

Tree reference_tree(PyObject* object, bool is_entity) {
  std::uint32_t numbers[2] = {};
  for (Py_ssize_t i = 0; i < (is_entity ? 2 : 1); ++i) {
    const Object item(PySequence_GetItem(object, i));
    const Object index(item ? PyNumber_Index(item.get()) : nullptr);
    if (!index) return nullptr;
    int overflow = 0;
    const long long number = PyLong_AsLongLongAndOverflow(index.get(), &overflow);
    if (number < 0 || number > UINT32_MAX) {
      PyErr_Format(PyExc_ValueError, "%R has a number that is negative or has more than 32 bits", object);
      return nullptr;
    }
    numbers[i] = static_cast<std::uint32_t>(number);
  }
  return made(is_entity ? ecsnap_new_entity({numbers[0], numbers[1]}) : ecsnap_new_shared(numbers[0]));
}

Tree any_tree(PyObject* object) {
  const auto is_a = [&](PyObject* type) { return PyObject_TypeCheck(object, reinterpret_cast<PyTypeObject*>(type)); };
  if (object == Py_None) return made(ecsnap_new_null());
  if (PyBool_Check(object)) return made(ecsnap_new_bool(object == Py_True ? 1 : 0));
  if (PyLong_Check(object)) return integer_tree(object);
  if (PyFloat_Check(object)) return made(ecsnap_new_float(PyFloat_AsDouble(object)));
  if (PyUnicode_Check(object) || PyBytes_Check(object)) {
    const Object bytes = encoded(object);
    return bytes ? made(ecsnap_new_text(text_in(bytes).data, text_in(bytes).size)) : nullptr;
  }
  if (is_a(entity_type) || is_a(shared_type)) return reference_tree(object, is_a(entity_type));
  if (PyDict_Check(object)) return nested_tree(object, true);
  if (PyList_Check(object) || PyTuple_Check(object)) return nested_tree(object, false);
  const Object simpler(PyObject_CallFunctionObjArgs(simplified, object, nullptr));
  return simpler ? tree_of(simpler.get()) : nullptr;
}

}  // namespace

bool import_types() {
  const auto find = [](PyObject*& place, const char* module_name, const char* name) {
    const Object source(PyImport_ImportModule(module_name));
    place = source ? PyObject_GetAttrString(source.get(), name) : nullptr;
    return place != nullptr;
  };
  return find(entity_type, "ecsnap._values", "Entity") && find(shared_type, "ecsnap._values", "Shared") &&
         find(simplified, "ecsnap._values", "simplified") && find(error_for, "ecsnap._errors", "error_for");
}

void raise_error(ecsnap_code code) {
  const char* text = ecsnap_last_error();
  const Object message(PyUnicode_DecodeUTF8(text, signed_size(std::strlen(text)), "backslashreplace"));
  const Object error(message ? PyObject_CallFunction(error_for, "sO", ecsnap_code_name(code), message.get()) : nullptr);
  if (error) PyErr_SetObject(reinterpret_cast<PyObject*>(Py_TYPE(error.get())), error.get());
}

Object object_of(ecsnap_entity entity) {
  if (entity.slot == ECSNAP_NO_SLOT) return none();
  return Object(PyObject_CallFunction(entity_type, "II", entity.slot, entity.generation));
}

Object object_of(const ecsnap_value* value) {
  const Descent descent;
  if (!descent) return nullptr;
  switch (ecsnap_value_kind(value)) {
    case ECSNAP_BOOL: return Object(PyBool_FromLong(ecsnap_value_bool(value)));
    case ECSNAP_INT: return Object(PyLong_FromLongLong(ecsnap_value_int(value)));
    case ECSNAP_UINT: return Object(PyLong_FromUnsignedLongLong(ecsnap_value_uint(value)));
    case ECSNAP_FLOAT: return Object(PyFloat_FromDouble(ecsnap_value_float(value)));
    case ECSNAP_TEXT: return text_or_bytes(ecsnap_value_text(value));
    case ECSNAP_ENTITY_REFERENCE: return object_of(ecsnap_value_entity(value));
    case ECSNAP_SHARED: {
      const std::uint32_t number = ecsnap_value_shared(value);
      return number == 0 ? none() : Object(PyObject_CallFunction(shared_type, "I", number));
    }
    case ECSNAP_LIST:
      return list_of(ecsnap_value_size(value), [&](std::size_t i) { return object_of(ecsnap_value_item(value, i)); });
    case ECSNAP_OBJECT: return members_of(value);
    default: return none();
  }
}

Tree tree_of(PyObject* object) noexcept {
  try {
    const Descent descent;
    return descent ? any_tree(object) : nullptr;
  } catch (const std::exception&) {
    return made(nullptr);
  }
}

}  // namespace ecsnap::python
