// Virtual calls, multiple and virtual inheritance, casts, pointers to members, and objects with static storage.
#include <atomic>
#include <functional>
#include <iostream>
#include <memory>
#include <mutex>
#include <thread>
#include <typeinfo>
#include <vector>

struct Named {
    virtual ~Named() { std::cout << "~Named\n"; }
    virtual const char *name() const = 0;
    int serial = next();
    static int next() {
        static int count = 100;
        return ++count;
    }
};

struct Shape : virtual Named {
    virtual long double area() const { return 0; }
    virtual Shape *self() { return this; }
};

struct Printable : virtual Named {
    virtual void print(std::ostream &out) const { out << name() << '#' << serial; }
};

struct Square final : Printable, Shape {
    unsigned side : 7, is_filled : 1;
    explicit Square(unsigned side) : side(side), is_filled(1) {}
    const char *name() const override { return "square"; }
    long double area() const override { return side * side + 0.25L; }
    Square *self() override { return this; }
};

struct Circle : Shape {
    const char *name() const override { return "circle"; }
};

struct Announcer {
    std::string text;
    explicit Announcer(std::string text) : text(std::move(text)) { std::cout << "start " << this->text << '\n'; }
    ~Announcer() { std::cout << "end " << text << '\n'; }
};

static Announcer global("global");
static thread_local std::vector<int> scratch{1, 2, 3};
template <class T> inline T shared_count = T(5);

static const Announcer &lazy() {
    static Announcer instance("lazy");
    return instance;
}

int main() {
    std::vector<std::shared_ptr<Shape>> shapes{std::make_shared<Square>(9), std::make_shared<Circle>()};
    long double (Shape::*measure)() const = &Shape::area;
    for (const auto &shape : shapes) {
        if (auto *printable = dynamic_cast<Printable *>(shape->self())) printable->print(std::cout);
        Shape &object = *shape;
        std::cout << ' ' << typeid(object).name() << ' ' << (object.*measure)() << '\n';
    }
    try {
        (void)dynamic_cast<Square &>(*shapes[1]);
    } catch (const std::bad_cast &) {
        std::cout << "not a square " << lazy().text << lazy().text << '\n';
    }
    std::atomic<long> sum{0};
    std::atomic<int> greatest{0};
    std::mutex lock;
    std::vector<std::thread> threads;
    for (int id = 1; id <= 4; ++id) {
        threads.emplace_back([&, id] {
            scratch.push_back(id);
            for (int value : scratch) sum.fetch_add(value, std::memory_order_relaxed);
            for (int seen = greatest.load(); seen < id && !greatest.compare_exchange_weak(seen, id);) {}
            std::lock_guard<std::mutex> guard(lock);
            shared_count<long> += id;
        });
    }
    for (auto &thread : threads) thread.join();
    std::function<long(int)> fibonacci = [&](int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); };
    std::cout << sum << ' ' << greatest << ' ' << shared_count<long> << ' ' << scratch.size() << ' ' << fibonacci(15) << '\n';
}
