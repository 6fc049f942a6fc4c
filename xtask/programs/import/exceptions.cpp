// Exceptions: unwinding through destructors, rethrowing, nesting, and values that live across a throw.
#include <cstdio>
#include <exception>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

struct Noisy {
    const char *name;
    explicit Noisy(const char *name) : name(name) { std::printf("make %s\n", name); }
    ~Noisy() { std::printf("drop %s, %d in flight\n", name, std::uncaught_exceptions()); }
};

struct Coded : std::runtime_error {
    int code;
    explicit Coded(int code) : std::runtime_error("coded " + std::to_string(code)), code(code) {}
};

static int risky(int step) {
    Noisy guard("risky");
    switch (step % 6) {
    case 1: throw step;
    case 2: throw Coded(step);
    case 3: throw std::out_of_range("range");
    case 4: throw 2.5;
    case 5: return std::vector<int>(3).at(step);
    }
    return step * 7;
}

static void bump_then_throw(int *counter) {
    *counter += 10;
    if (*counter > 25) throw *counter;
    *counter += 1;
}

static int relay(int step) try {
    auto held = std::make_unique<Noisy>("held");
    return risky(step) + 1;
} catch (const Coded &) {
    std::throw_with_nested(std::logic_error("outer"));
}

struct Partial {
    Noisy first{"first"};
    int value;
    Noisy second{"second"};
    explicit Partial(int step) : value(risky(step)) {}
};

static int quiet(int step) noexcept { return risky(step * 6); }

int main() {
    int total = 0, progress = 0;
    for (int step = 0; step < 8; ++step) {
        try {
            progress = step;
            total += relay(step);
            progress = -step;
        } catch (int thrown) {
            total += thrown * 100;
        } catch (const std::logic_error &error) {
            try {
                std::rethrow_if_nested(error);
            } catch (const Coded &inner) {
                std::printf("%s inside %s\n", inner.what(), error.what());
            }
        } catch (...) {
            total -= 1;
        }
        std::printf("total %d, progress %d\n", total, progress);
    }
    int counter = 0;
    try {
        for (;;) bump_then_throw(&counter);
    } catch (int seen) {
        std::printf("counter %d, seen %d\n", counter, seen);
    }
    std::exception_ptr saved;
    try {
        Partial partial(1);
    } catch (...) {
        saved = std::current_exception();
    }
    try {
        try {
            std::rethrow_exception(saved);
        } catch (int) {
            Noisy again("again");
            throw;
        }
    } catch (int thrown) {
        std::printf("at last %d %d\n", thrown, quiet(2));
    }
}
