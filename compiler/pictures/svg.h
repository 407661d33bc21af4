// What the SVG pictures share.
#pragma once

#include <string>

namespace quartet::pictures {

// A whole picture, which can stand alone or inside HTML. The title is plain text.
std::string svg(double width, double height, const std::string& title, const std::string& elements);

// Plain text whose start, middle or end stands at the point.
std::string label(double x, double y, const std::string& text, const char* anchor = "start");

// A square of the k-th colour, and plain text after it.
std::string legend_entry(double x, double y, int k, const std::string& text);

// Neighbours in this series are far apart in hue.
std::string colour(int k);

inline constexpr double kLineHeight = 20;
// About the mean, for leaving room.
inline constexpr double kLetterWidth = 7;

}  // namespace quartet::pictures
