#include "compiler/pictures/svg.h"

#include "compiler/pictures/text.h"
#include "llvm/Support/FormatVariadic.h"

namespace quartet::pictures {

using llvm::formatv;

std::string svg(double width, double height, const std::string& title, const std::string& elements) {
  return formatv(
      "<svg xmlns='http://www.w3.org/2000/svg' width='{0:F0}' height='{1:F0}' viewBox='0 0 {0:F0} {1:F0}' "
      "role='img' font-family='sans-serif' font-size='12'>\n<title>{2}</title>\n"
      "<rect width='100%' height='100%' fill='white'/>\n{3}</svg>\n",
      width, height, as_markup(title), elements);
}

std::string label(double x, double y, const std::string& text, const char* anchor) {
  return formatv("<text x='{0:F1}' y='{1:F1}' dy='0.35em' text-anchor='{2}' fill='#222'>{3}</text>\n", x, y,
                 anchor, as_markup(text));
}

std::string legend_entry(double x, double y, int k, const std::string& text) {
  constexpr double kSide = 12;
  return formatv("<rect x='{0:F1}' y='{1:F1}' width='{2}' height='{2}' fill='{3}'/>", x, y - kSide / 2, kSide,
                 colour(k))
             .str() +
         label(x + 1.5 * kSide, y, text);
}

std::string colour(int k) {
  constexpr int kFirstHue = 212, kGoldenAngle = 137;
  return formatv("hsl({0},65%,42%)", (kFirstHue + k * kGoldenAngle) % 360);
}

}  // namespace quartet::pictures
