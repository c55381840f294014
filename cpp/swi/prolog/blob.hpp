#pragma once

#include "swi/prolog/terms.hpp"

namespace bt::swi {

/// SWI-cpp2 has PlBlob only from version 9.2 on, so this uses the C interface.
///
/// A kind of Prolog handle that shares in the ownership of a T until atom garbage collection.
///
/// The release runs on the collector's thread, so a T's destructor must not call Prolog.
template <class T>
class BlobType {
 public:
  explicit BlobType(const char* name) noexcept {
    type_.magic = PL_BLOB_MAGIC;
    type_.flags = PL_BLOB_UNIQUE | PL_BLOB_NOCOPY;
    type_.name = name;
    type_.release = release;
    type_.write = write;
  }

  PlTerm make(std::shared_ptr<T> object) {
    const term_t term = check(PL_new_term_ref());
    // From here on the atom owns the pointer.
    static_cast<void>(PL_put_blob(term, new Owner(std::move(object)), sizeof(Owner), &type_));
    return wrap(term);
  }

  /// The object, or null if the term is no handle of this kind.
  [[nodiscard]] const std::shared_ptr<T>* find(PlTerm term) const {
    void* data = nullptr;
    PL_blob_t* type = nullptr;
    // Another foreign module has its own copy of the type, which goes by the same name.
    const bool ours = PL_get_blob(raw(term), &data, nullptr, &type) &&
                      (type == &type_ || ((type->flags & PL_BLOB_TEXT) == 0 &&
                                          std::string_view(type->name) == type_.name));
    return ours ? static_cast<const Owner*>(data) : nullptr;
  }

  [[nodiscard]] const std::shared_ptr<T>& get(PlTerm term) const {
    const Owner* owner = find(term);
    if (owner == nullptr) {
      check(PL_type_error(type_.name, raw(term)));
    }
    return *owner;
  }

 private:
  using Owner = std::shared_ptr<T>;
  // The callbacks return int or bool, by version.
  using Released = decltype(std::declval<PL_blob_t>().release(0));
  using Written = decltype(std::declval<PL_blob_t>().write(nullptr, 0, 0));

  static Released release(atom_t atom) {
    delete static_cast<Owner*>(PL_blob_data(atom, nullptr, nullptr));
    return Released{1};
  }

  static Written write(IOSTREAM* stream, atom_t atom, int /*flags*/) {
    PL_blob_t* type = nullptr;
    const void* data = PL_blob_data(atom, nullptr, &type);
    return Sfprintf(stream, "<%s>(%p)", type->name, data) >= 0;
  }

  PL_blob_t type_{};
};

}  // namespace bt::swi
