#include "compiler/model/device_inputs.h"

#include <algorithm>

#include "compiler/summary/access_path.h"

namespace quartet::compiler {
namespace {

using Kind = DeviceInput::Kind;
constexpr int kNone = device::Input::kNone;
constexpr std::int64_t kWordBytes = sizeof(device::Word);
// An array of numbers inside an object travels with the launch up to this size.
constexpr std::int64_t kMostInlineBytes = 256;

// An address, as a distance from where an input points.
struct Place {
  int pointer = kNone;  // none for a pointer that is not the same in every row
  std::int64_t offset = 0;
  Term displacement = nullptr;
  bool varies = false;
  std::int64_t inline_bytes = 0;  // of the small array at `offset` that it varies in
};

bool is_pointer(Term term) { return term->type && term->type->kind == Type::Kind::pointer; }

bool varies(Term term) {
  return term->level > 0 || contains(term, [](Term part) { return part->op == Op::symbol; });
}

bool is_small_array(const Type* type) {
  const Type* element = type;
  while (element->kind == Type::Kind::array) element = element->element;
  return element->is_number() && type->bytes > 0 && type->bytes <= kMostInlineBytes;
}

class InputFinder {
 public:
  InputFinder(const Forall& forall, const LoopDescription& model)
      : summary_(forall.summary), tokens_(forall.tokens), model_(model) {
    for (const Access& access : summary_.accesses)
      add(access, is_in_entries(access.context) || is_in_entry_text(access.origin.location));
    if (has_slices()) add_reads_in(model.product->source);
    check_comparisons();
    for (std::size_t id = 0; id < inputs_.size(); ++id) choose_kind(static_cast<int>(id));
  }

  std::set<const Access*> copied() const {
    std::set<const Access*> accesses;
    for (const auto& [access, pointer] : pointers_)
      if (inputs_[pointer].kind == Kind::array) accesses.insert(access);
    return accesses;
  }

  DeviceInputs result() {
    for (std::size_t id = 0; id < model_.arrays.size(); ++id) {
      const Array& array = model_.arrays[id];
      const int pointer = array.use == quartet::Use::reduce ? kNone : locate(array.named_by).pointer;
      if (pointer != kNone) inputs_[pointer].accesses |= std::uint64_t{1} << id;
    }
    // The numbers in a copied array come with it.
    std::vector<int> renumbered;
    for (DeviceInput input : inputs_) {
      renumbered.push_back(static_cast<int>(found_.inputs.size()));
      if (input.parent != kNone && inputs_[input.parent].kind == Kind::array) continue;
      if (input.parent != kNone) input.parent = renumbered[input.parent];
      if (input.start != kNone) input.start = renumbered[input.start];
      found_.inputs.push_back(input);
    }
    if (found_.inputs.empty()) refuse("it uses no variable");
    if (found_.inputs.size() > device::kMaxInputs) refuse("it uses too many variables");
    return std::move(found_);
  }

 private:
  void refuse(std::string reason, clang::SourceLocation where = {}) {
    if (!found_.obstacle) found_.obstacle = {std::move(reason), where};
  }

  bool has_slices() const { return model_.product && !model_.is_ordered; }

  // Whether slices stand in for what happens there. Those of a scatter replace the whole body.
  bool is_in_entries(const Context& context) const {
    return has_slices() && (model_.product->target || summary_.is_inside(context.loop, model_.product->loop));
  }

  // The header of a gather's entry loop is replaced too.
  bool is_in_entry_text(clang::SourceLocation location) const {
    if (!has_slices() || model_.product->target) return false;
    const std::optional<ItemRange> text = tokens_.find(summary_.loops[model_.product->loop].range);
    const std::optional<std::size_t> item = tokens_.find(location);
    return text && item && text->contains(*item);
  }

  void refuse_to_run(bool is_replaced, std::string reason, clang::SourceLocation where) {
    const std::optional<Product>& product = model_.product;
    const bool needs_no_entry_loop =
        is_replaced && (product->target || (product->semiring == Semiring::plus_times &&
                                            product->scalar->kind == Type::Kind::real));
    found_.runs_in_place = false;
    if (!needs_no_entry_loop) refuse(std::move(reason), where);
  }

  int intern(const DeviceInput& input) {
    const auto place_of = [](const DeviceInput& each) {
      const std::int64_t width = each.kind == Kind::number ? each.bytes : 0;
      return std::tuple(each.variable, each.parent, each.offset, each.displacement, width);
    };
    const auto id = std::ranges::find(inputs_, place_of(input), place_of) - inputs_.begin();
    if (id == std::ssize(inputs_)) inputs_.push_back(input);
    return static_cast<int>(id);
  }

  int input_at(Term address, const Place& place, std::int64_t distance, Kind kind, std::int64_t bytes) {
    if (place.displacement && !speculation_.is_safe(place.displacement, in_row_))
      refuse("which part of " + quoted(address) + " it uses cannot be known before it runs");
    return intern({.parent = place.pointer,
                   .offset = place.offset + distance,
                   .displacement = place.displacement,
                   .kind = kind,
                   .bytes = bytes,
                   .is_guarded = !inputs_[place.pointer].variable &&
                                 !speculation_.is_dereferenceable(address, in_row_)});
  }

  static std::int64_t pointee_bytes(Term pointer) {
    return pointer->type->element ? pointer->type->element->bytes : 0;
  }

  // The input for the pointer that is stored at an address.
  int pointer_in(Term address, Term pointer, std::int64_t distance = 0) {
    const Place place = locate(address);
    if (place.pointer == kNone || place.varies) return kNone;
    const int id = input_at(address, place, distance, Kind::image, pointee_bytes(pointer));
    inputs_[id].starts_vector |= (pointer->op == Op::data && distance == 0);
    return id;
  }

  void add_size(Term vector) {
    const Term data = terms_.data(vector);
    const int start = pointer_in(vector, data);
    if (start == kNone) return;
    const int end = pointer_in(vector, data, kWordBytes);
    inputs_[end].start = start;
    compared_.insert(start);
  }

  Place locate_element(Term address) {
    const Term base = (*address)[0], index = (*address)[1];
    Place place = locate(base);
    if (place.varies) return place;
    const std::int64_t size = pointee_bytes(address), constant = Linear(index).constant;
    const Term rest = terms_.subtract(index, terms_.constant(constant));
    if (!rest->is(0) && base->op == Op::first && is_small_array((*base)[0]->type->element))
      place.inline_bytes = pointee_bytes((*base)[0]);
    place.varies = place.inline_bytes > 0 || varies(rest);
    if (place.varies) return place;
    place.offset += constant * size;
    if (!rest->is(0))
      place.displacement =
          terms_.add(place.displacement ? place.displacement : terms_.constant(0), rest, size);
    return place;
  }

  Place locate(Term address) {
    switch (address->op) {
      case Op::address:
      case Op::self:
        if (AccessPath(address).is_local()) return {};
        return {intern({.variable = address, .kind = Kind::image, .bytes = pointee_bytes(address)})};
      case Op::load:
      case Op::data:
        return {pointer_in((*address)[0], address)};
      case Op::convert:
      case Op::first:
        return locate((*address)[0]);
      case Op::element:
        return locate_element(address);
      case Op::member: {
        Place place = locate((*address)[0]);
        if (address->field->offset == Field::kUnplaced) return {};
        if (!place.varies) place.offset += address->field->offset;
        return place;
      }
      default:
        return {};
    }
  }

  void add_numbers(Term address, const Place& place, std::int64_t bytes) {
    for (std::int64_t done = 0; done < bytes; done += kWordBytes)
      input_at(address, place, done, Kind::number, std::min(kWordBytes, bytes - done));
  }

  // Returns the input that the address is reached through.
  int add_use(const Access& use, bool is_replaced) {
    const Term address = use.address;
    const Place place = locate(address);
    if (place.pointer == kNone) {
      refuse_to_run(is_replaced,
                    "it reaches " + quoted(address) +
                        " in a way that the device cannot follow, such as by a pointer for each row",
                    use.origin.location);
      return kNone;
    }
    DeviceInput& pointer = inputs_[place.pointer];
    pointer.is_written |= use.is_write;
    // A span may be written from what it held, as by a sort.
    pointer.is_read |= !use.is_write || (!use.value && !use.is_clearing);
    pointer.is_used_outside_entries |= !is_replaced || use.is_write;
    const std::int64_t bytes =
        use.count && use.count->op == Op::constant ? use.count->number * pointee_bytes(address) : 0;
    if (use.is_write || (place.inline_bytes == 0 && (place.varies || bytes <= 0 || bytes > kMostInlineBytes)))
      copied_.insert(place.pointer);
    else if (place.varies)
      add_numbers(address, place, place.inline_bytes);
    else if (!use.value || !is_pointer(use.value))
      add_numbers(address, place, bytes);
    else if (use.value->op == Op::element && (*use.value)[1]->op == Op::size)
      add_size((*(*use.value)[1])[0]);
    else
      pointer_in(address, use.value);
    return place.pointer;
  }

  void add(const Access& access, bool is_replaced) {
    const bool is_own_variable = access.is_write && !is_store(access);
    if (is_own_variable || has(model_.reductions, access.address, &Reduction::address)) return;
    if (access.is_write && access.value && is_pointer(access.value))
      refuse("it stores a pointer", access.origin.location);
    if (const int pointer = add_use(access, is_replaced); pointer != kNone)
      pointers_.emplace_back(&access, pointer);
    // A row's result is combined into the element that its entry loop would have updated.
    if (access.is_write && is_replaced && !model_.product->target) add_reads_in(access.address);
  }

  // For a term that a kernel evaluates even where slices stand in for the entry loop.
  void add_reads_in(Term term) {
    traverse(term, [&](Term part) {
      if (part->op == Op::size) add_size((*part)[0]);
      if (part->op == Op::load)
        add_use({.address = (*part)[0], .count = terms_.constant(1), .value = part}, false);
      return true;
    });
  }

  // Pointers into different copies do not lie as far apart as on the host.
  void check_comparison(Term term, const Context& context) {
    const bool compares = term->op == Op::distance || term->op == Op::less || term->op == Op::equal;
    const bool converts = term->op == Op::convert && !is_pointer(term);
    if (!(compares || converts) || std::ranges::none_of(term->operands, is_pointer)) return;
    std::set<int> pointers;
    for (Term side : term->operands) {
      if (side->is(0) || AccessPath(side).is_local()) continue;
      const bool is_picked = AccessPath(side).root->op == Op::select;
      if (is_picked) refuse_to_run(is_in_entries(context), "it compares a pointer that it picks", {});
      pointers.insert(locate(side).pointer);
    }
    compared_.insert(pointers.begin(), pointers.end());
    if (converts || pointers.size() > 1)
      refuse_to_run(is_in_entries(context),
                    "it compares pointers into different arrays, or turns one into a number", {});
  }

  void check_comparisons() {
    const auto check = [&](const Context& context, std::vector<Term> terms) {
      if (!summary_.is_inside(context.loop, model_.row_loop)) return;
      terms.insert(terms.end(), context.guard.begin(), context.guard.end());
      for (Term term : terms) {
        if (!term || has(in_row_, term)) continue;
        traverse(term, [&](Term part) { return check_comparison(part, context), true; });
      }
    };
    for (const Access& access : summary_.accesses) check(access.context, {access.address, access.value});
    for (const Use& use : summary_.uses) check(use.context, {use.value});
    for (const Carried& cell : summary_.loops[model_.row_loop].carried)
      check({model_.row_loop, {}}, {cell.last});
  }

  void choose_kind(int id) {
    DeviceInput& input = inputs_[id];
    if (input.kind == Kind::number) return;
    const auto has_child = [&](const auto& wanted) {
      return std::ranges::any_of(
          inputs_, [&](const DeviceInput& child) { return child.parent == id && wanted(child); });
    };
    const bool is_in_table = input.parent != kNone && inputs_[input.parent].kind == Kind::table;
    if (input.start != kNone) {
      input.kind = Kind::end;
    } else if (copied_.contains(id) ||
               (!input.variable && !has_child([](const DeviceInput&) { return true; }))) {
      input.kind = Kind::array;
      if (has_child([](const DeviceInput& child) { return child.kind != Kind::number; }))
        refuse("an object that it writes, or indexes by row, also holds a pointer that it follows");
    } else if (is_in_table || (compared_.contains(id) && !input.variable) ||
               has_child([](const DeviceInput& child) { return child.displacement != nullptr; })) {
      input.kind = Kind::table;
    }
  }

  const Summary& summary_;
  const Tokens& tokens_;
  const LoopDescription& model_;
  Terms& terms_ = *summary_.terms;
  const Speculation speculation_{summary_};
  const Guard in_row_ = body_guard(summary_.loops[model_.row_loop]);

  std::vector<DeviceInput> inputs_;
  std::vector<std::pair<const Access*, int>> pointers_;  // that each access goes through
  std::set<int> copied_, compared_;
  DeviceInputs found_;
};

}  // namespace

std::set<const Access*> copied_accesses(const Forall& forall, const LoopDescription& model) {
  return InputFinder(forall, model).copied();
}

DeviceInputs find_inputs(const Forall& forall, const LoopDescription& model) {
  return InputFinder(forall, model).result();
}

}  // namespace quartet::compiler
