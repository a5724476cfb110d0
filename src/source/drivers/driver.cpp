// Reads the arguments, calls the submission's method and prints the result. It comes before the
// submission's text, whose macros would otherwise change it.
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

namespace judge_driver {

template <class Number> void scan(const char *format, Number &value) {
    if (std::scanf(format, &value) != 1) {
        std::fputs("the input does not fit the signature\n", stderr);
        std::exit(3);
    }
    int next = std::getchar();
    while (next == ' ' || next == '\t' || next == '\r') next = std::getchar();
    if (next != '\n') std::ungetc(next, stdin);
}

inline void read(int &value) { scan("%d", value); }
inline void read(long long &value) { scan("%lld", value); }
inline void read(double &value) { scan("%lf", value); }

inline void read(std::string &value) {
    for (int next = std::getchar(); next != '\n' && next != EOF; next = std::getchar())
        value += static_cast<char>(next);
}

template <class Item> void read(std::vector<Item> &items) {
    int count = 0;
    read(count);
    items.resize(count);
    for (Item &item : items) read(item);
}

inline std::string text(int value) { return std::to_string(value); }
inline std::string text(long long value) { return std::to_string(value); }
inline std::string text(const std::string &value) { return value; }

inline std::string text(double value) {
    char digits[400];
    std::snprintf(digits, sizeof digits, "%.12f", value);
    return digits;
}

template <class Item> char separator(const Item &) { return ' '; }
inline char separator(const std::string &) { return '\n'; }

template <class Item> std::string text(const std::vector<Item> &items) {
    std::string all = std::to_string(items.size());
    for (std::size_t index = 0; index < items.size(); index++)
        all += (index == 0 ? '\n' : separator(items[index])) + text(items[index]);
    return all;
}

// TopCoder ignores what a method prints, so that goes to standard error.
inline std::FILE *set_output_aside() {
    std::FILE *answer = std::fopen("/dev/stdout", "w");
    if (!answer || !std::freopen("/dev/stderr", "w", stdout)) std::abort();
    return answer;
}

template <class Solution> void solve() {
    /*READ*/
    std::FILE *answer = set_output_aside();
    std::string result;
    /*CALL*/
    std::fputs((result + "\n").c_str(), answer);
    std::fclose(answer);
}

} // namespace judge_driver
