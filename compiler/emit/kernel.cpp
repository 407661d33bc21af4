// Writes a forall's kernel: a local class with the user's statements, among variables that are rebuilt from
// the inputs. A local class captures nothing, so no variable of the host can be reached from it by mistake.
#include <algorithm>
#include <utility>

#include "clang/Basic/SourceManager.h"
#include "compiler/emit/loop_writer.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

namespace quartet::compiler {
namespace {

using Kind = DeviceInput::Kind;
using std::to_string;
constexpr int kNone = device::Input::kNone;
// The image of a larger object ends with its last input.
constexpr std::int64_t kMostImageBytes = 4096;
constexpr std::int64_t kImageAlignment = alignof(std::max_align_t);

class KernelWriter : LoopWriter {
 public:
  KernelWriter(const LoopWriter& loop, Edits edits) : LoopWriter(loop), edits_(std::move(edits)) {}

  void run() {
    out_.line("// The same rows on the device.");
    declare_variables();
    out_.open("struct " + kernel_ + " {");
    write_images();
    if (product_) write_source(*product_);
    const BodyParts body = make_body(*this, edits_);
    if (!product_ || !product_->target) write_row(body);
    out_.close("};");
    write_offer(body.totals);
  }

 private:
  // Kernels are told apart by name across a whole program, also those of static functions.
  std::string unique_name() const {
    const clang::SourceManager& sources = tokens_.sources();
    const std::string identity = names_.place(forall_.directive.location) + to_string(tokens_.size()) +
                                 sources.getBufferData(sources.getMainFileID()).str();
    return names_("kernel_" + llvm::utohexstr(llvm::xxh3_64bits(identity), true));
  }

  std::string word(int id) const { return words_ + "[" + to_string(id) + "]"; }
  std::string image(int id) const { return names_("image" + to_string(id)); }

  // Where an input points, on the device.
  std::string target_of(int id) const {
    return inputs_[id].kind == Kind::image ? image(id) + ".address()"
                                           : call("quartet::device::global<void>", {word(id)});
  }

  int input_of(const Variable* variable) const {
    const auto found = std::ranges::find_if(inputs_, [&](const DeviceInput& input) {
      return input.variable && input.variable->variable == variable;
    });
    return found == inputs_.end() ? kNone : static_cast<int>(found - inputs_.begin());
  }

  void declare(const OuterName& outer) {
    const int id = outer.variable ? input_of(outer.variable) : kNone;
    const std::string number = to_string(variables_.size());
    const std::string name = outer.renamed_uses.empty() ? outer.text : names_("outer" + number);
    for (const ItemRange use : outer.renamed_uses) edits_.replace(use, name);
    const std::string type = "std::remove_reference_t<decltype(" + outer.text + ")>";
    const auto reference_to = [&](const std::string& address) {
      return type + "& " + name + " = quartet::device::At{" + address + "};";
    };
    if (outer.is_number_constant) {
      variables_.push_back({nullptr, type + " " + name + " = " + outer.text + ";"});
    } else if (id != kNone) {
      printer_.name(inputs_[id].variable, name);
      variables_.push_back({inputs_[id].variable, reference_to(target_of(id))});
    } else {
      // What has no input is never read: it is private, or only named.
      const std::string unread = names_("unread" + number);
      variables_.push_back(
          {nullptr, image_type(0, outer.variable ? outer.variable->type->bytes : 0) + " " + unread + ";"});
      variables_.push_back({nullptr, reference_to(unread + ".address()")});
    }
  }

  void declare_variables() {
    for (const OuterName& outer : offload_.names.variables) declare(outer);
    for (const ItemRange range : offload_.names.decltypes)
      edits_.wrap(range, "std::remove_reference_t<", ">");

    const std::string self = names_("self"), type = names_("self_type");
    bool uses_self = !offload_.names.members.empty();
    for (const std::size_t item : offload_.names.members)
      edits_.replace({item, item + 1}, self + "->" + tokens_.spelling(item));
    for (std::size_t item = forall_.placed.items.first; item < forall_.placed.items.end; ++item) {
      if (tokens_.kind(item) != clang::tok::kw_this) continue;
      edits_.replace({item, item + 1}, self);
      uses_self = true;
    }
    if (!uses_self) return;
    const int id = input_of(nullptr);
    if (id != kNone) printer_.name(inputs_[id].variable, self);
    out_.line("using " + type + " = decltype(this);");
    const std::string object = id == kNone ? "static_cast<void*>(this)" : target_of(id);
    variables_.push_back({id == kNone ? nullptr : inputs_[id].variable,
                          "const auto " + self + " = " + call("static_cast<" + type + ">", {object}) + ";"});
  }

  static std::string image_type(std::int64_t low, std::int64_t high) {
    return "quartet::device::Image<" + to_string(low) + ", " + to_string(std::max<std::int64_t>(high, 1)) +
           ">";
  }

  std::string image_type_of(int id) const {
    std::int64_t low = 0, high = inputs_[id].bytes <= kMostImageBytes ? inputs_[id].bytes : 0;
    for (const DeviceInput& child : inputs_) {
      if (child.parent != id) continue;
      low = std::min(low, child.offset & -kImageAlignment);
      high = std::max<std::int64_t>(
          high, child.offset + (child.kind == Kind::number ? child.bytes : sizeof(void*)));
    }
    return image_type(low, high);
  }

  void write_images() {
    out_.line("const quartet::device::Word* " + words_ + ";");
    for (int id = 0; id < std::ssize(inputs_); ++id)
      if (inputs_[id].kind == Kind::image) out_.line(image_type_of(id) + " " + image(id) + ";");
    const std::string given = names_("launched");
    out_.open(kInline + ("explicit " + kernel_) + "(const quartet::device::Word* " + given +
              ") : " + call(words_, {given}) + " {");
    for (int id = 0; id < std::ssize(inputs_); ++id) {
      const DeviceInput& input = inputs_[id];
      if (input.parent == kNone || inputs_[input.parent].kind != Kind::image) continue;
      const bool is_number = input.kind == Kind::number;
      out_.line(call(image(input.parent) + (is_number ? ".put<" + to_string(input.bytes) + ">" : ".point"),
                     {to_string(input.offset), is_number ? word(id) : target_of(id)}) +
                ";");
    }
    out_.close();
  }

  // Those that a term uses, or all.
  void write_variables(Term user) {
    for (const auto& [address, declaration] : variables_)
      if (!user || (address && contains(user, address))) out_.line(declaration);
  }

  // The members are operators, as any name could hide one of the user's.
  void write_source(const Product& product) {
    const std::string scalar = names_("scalar"), column = names_("column");
    printer_.name(product.column_symbol, column);
    out_.open(kInline + scalar + " operator[](long " + column + ") {");
    write_variables(product.source);
    out_.line("return " + call("static_cast<" + scalar + ">", {printer_.value(product.source)}) + ";");
    out_.close();
    if (!product.target) return;
    out_.open(kInline + scalar + "& operator()(long " + column + ") {");
    write_variables(product.target);
    out_.line("return " + call("quartet::writable", {printer_.pointer(product.target) + " + " + column}) +
              ";");
    out_.close();
  }

  void write_row(const BodyParts& body) {
    std::vector<std::string> parameters{"quartet::device::Row<" + (product_ ? names_("scalar") : "double") +
                                        "> " + names_("strip")};
    for (const std::string& total : body.totals)
      parameters.push_back("quartet::device::Total<decltype(" + total + ")> " + total);
    out_.open(kInline + call("void operator()", parameters) + " {");
    write_variables(nullptr);
    out_.open("{");
    out_.lines(body.set_up);
    for (const std::string& scatter : body.scatters)
      out_.line("const quartet::device::InPlace " + scatter + "{};");
    out_.open("{");
    out_.lines(body.in_strip);
    const std::string index = names_("index");
    out_.open("for (int " + index + " = 0; " + index + " < 1; ++" + index + ") {");
    out_.lines(body.in_row);
    out_.verbatim(body.edits.copy_with_lines(syntax_.body));
    out_.close();
    out_.lines(body.end_of_strip);
    for (int scope = 0; scope < 3; ++scope) out_.close();
  }

  std::string describe_input(const DeviceInput& input, std::vector<std::string>& given) const {
    std::vector<std::string> place;
    if (input.variable) {
      const bool is_self = input.variable->op == Op::self;
      given.push_back(
          call("reinterpret_cast<quartet::device::Word>",
               {is_self ? "this" : call("__builtin_addressof", {input.variable->variable->name})}));
    } else {
      place = {to_string(input.parent), to_string(input.offset)};
      if (input.displacement)
        given.push_back(call("quartet::device::Word", {Printer().value(input.displacement)}));
    }
    if (input.variable || input.displacement) place.push_back(to_string(given.size() - 1));
    std::string text =
        call(input.variable ? "quartet::device::Input::variable" : "quartet::device::Input::at", place);
    if (input.kind == Kind::number) text += call(".number", {to_string(input.bytes)});
    if (input.kind == Kind::image) text += ".image()";
    if (input.kind == Kind::table) text += ".table()";
    if (input.kind == Kind::end) text += call(".end_of", {to_string(input.start)});
    if (input.kind == Kind::array) {
      text += call(".array", {"0x" + llvm::utohexstr(input.accesses, true)});
      if (input.starts_vector) text += ".starts_vector()";
      if (input.is_written && !input.is_read) text += ".only_written()";
      if (input.is_read && !input.is_used_outside_entries) text += ".only_in_entries()";
    }
    return text + (input.is_guarded ? ".guarded()" : "");
  }

  std::string form() const {
    if (is_coloured(model_)) return "quartet::device::Coloured<" + kernel_ + ">{}";
    if (!product_) return "quartet::device::Plain<" + kernel_ + ">{}";
    std::vector<std::string> arguments{kernel_, names_("scalar"), tag_of(product_->semiring)};
    if (product_->target) return "quartet::device::Transposed<" + join(arguments) + ">{}";
    arguments.emplace_back(offload_.inputs.runs_in_place ? "true" : "false");
    return "quartet::device::Gather<" + join(arguments) + ">{}";
  }

  void write_offer(const std::vector<std::string>& totals) {
    static constexpr const char* kRequests[] = {"clause", "option", "hold"};
    std::vector<std::string> given;
    out_.open("static constexpr quartet::device::Input " + names_("inputs") + "[] = {");
    for (const DeviceInput& input : inputs_) out_.line(describe_input(input, given) + ",");
    out_.close("};");
    out_.line("const quartet::device::Word " + names_("given") + "[] = {" + join(given) + "};");
    std::vector<std::string> arguments{
        names_("loop"),
        std::string("quartet::device::Request::") + kRequests[static_cast<int>(offload_.request)], form(),
        names_("inputs"), names_("given")};
    arguments.insert(arguments.end(), totals.begin(), totals.end());
    out_.line("quartet::OnDevice " + call(names_("device"), arguments) + ";");
  }

  static constexpr const char* kInline = "QUARTET_DEVICE_INLINE ";

  const Offload& offload_ = *decision_.offload;
  const std::vector<DeviceInput>& inputs_ = offload_.inputs.inputs;
  // Slices would read the source of a sweep too early.
  const Product* product_ = model_.product && !model_.is_ordered ? &*model_.product : nullptr;
  Edits edits_;
  const std::string kernel_ = unique_name(), words_ = names_("words");
  std::vector<std::pair<Term, std::string>> variables_;  // the address of each, or null, and its declaration
};

}  // namespace

void write_kernel(const LoopWriter& loop, const Edits& edits) { KernelWriter(loop, edits).run(); }

}  // namespace quartet::compiler
