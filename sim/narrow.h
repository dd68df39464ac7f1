// Stands in for cxxrtl/cxxrtl.h where no value has over 64 bits. Each is then one machine word, and
// the design compiles several times as fast. What is not defined here fails to compile, and
// cxxrtl.py then takes Yosys's own header. tests/sim/test_narrow.py holds each cell to Amaranth.
#pragma once
#include <stdint.h>
#include <stdlib.h>

#define INLINE inline __attribute__((always_inline))
#define CXXRTL_ASSERT(condition)

namespace cxxrtl {

template <size_t N> constexpr uint64_t ones = ~uint64_t(0) >> (64 - N);

// Left of an assignment, cxxrtl.py renames `slice` and `concat` to `part` and `beside`, which give these.
template <class High, class Low> struct places {
	static constexpr size_t bits = High::bits + Low::bits;
	High high;
	Low low;
	INLINE void store(uint64_t word) { high.store(word >> Low::bits), low.store(word); }
	template <class T> INLINE void operator=(T given) { store(given.word); }
	template <class T> INLINE auto beside(T &&next) { return places<places, decltype(next.whole())>{*this, next.whole()}; }
};
template <size_t N, size_t Low> struct place {
	static constexpr size_t bits = N;
	uint64_t &word;
	INLINE void store(uint64_t given) { word = (word & ~(ones<N> << Low)) | (given & ones<N>) << Low; }
	template <class T> INLINE void operator=(T given) { store(given.word); }
	template <class T> INLINE auto beside(T &&next) { return places<place, decltype(next.whole())>{*this, next.whole()}; }
	INLINE place whole() { return *this; }
};

template <size_t N> struct value {
	static_assert(0 < N && N <= 64);
	uint64_t word;  // its bits from N up are 0

	INLINE constexpr explicit value(uint64_t low = 0) : word(low) {}
	INLINE constexpr value(uint32_t low, uint32_t high) : word(uint64_t(high) << 32 | low) {}
	value(const value &) = default;
	value &operator=(const value &) & = default;  // never to a slice, which is a copy

	INLINE explicit operator bool() const { return word; }
	INLINE bool operator==(value other) const { return word == other.word; }
	INLINE value val() const { return *this; }
	INLINE value update(value to, value mask) const { return value((word & ~mask.word) | (to.word & mask.word)); }
	template <size_t High, size_t Low = High> INLINE auto slice() const {
		return value<High - Low + 1>(word >> Low & ones<High - Low + 1>);
	}
	template <size_t M> INLINE auto concat(value<M> low) const { return value<N + M>(word << M | low.word); }
	template <size_t M> INLINE auto repeat() const {
		static_assert(N == 1);
		return value<M>(-word & ones<M>);
	}
	template <size_t High, size_t Low = High> INLINE auto part() { return place<High - Low + 1, Low>{word}; }
	INLINE auto whole() { return part<N - 1, 0>(); }
	template <class T> INLINE auto beside(T &&next) { return whole().beside(next); }
};

struct observer {};
struct performer;
struct interior {};

template <size_t N> struct wire {
	value<N> curr, next;
	wire() = default;
	template <class... Words> INLINE explicit wire(Words... words) : curr(words...), next(words...) {}
	INLINE bool commit(observer &) {
		bool changed = curr.word != next.word;
		curr = next;
		return changed;
	}
};

template <size_t N> struct memory {
	struct write {
		size_t index;
		value<N> word, mask;
		int priority;
	};
	value<N> *data;
	write *queue = nullptr;  // by priority, and then as they came
	size_t queued = 0, room = 0;

	explicit memory(size_t depth) : data((value<N> *)calloc(depth, sizeof *data)) {}
	memory(const memory &) = delete;
	~memory() { free(data), free(queue); }
	INLINE value<N> operator[](size_t index) const { return data[index]; }
	void update(size_t index, value<N> word, value<N> mask, int priority) {
		if (queued == room) queue = (write *)realloc(queue, ++room * sizeof *queue);
		size_t at = queued++;
		for (; at && queue[at - 1].priority > priority; at--) queue[at] = queue[at - 1];
		queue[at] = {index, word, mask, priority};
	}
	bool commit(observer &) {
		bool changed = false;
		for (size_t n = 0; n < queued; n++) {
			value<N> &stored = data[queue[n].index], before = stored;
			stored = stored.update(queue[n].word, queue[n].mask);
			changed |= stored.word != before.word;
		}
		queued = 0;
		return changed;
	}
};

struct memory_index {
	bool valid;
	size_t index;
	template <size_t N> INLINE memory_index(value<N> address, size_t offset, size_t depth)
		: valid(address.word - offset < depth), index(address.word - offset) {}
};

struct module {
	// Not pure, which would need the C++ library.
	virtual void reset() {}
	virtual bool eval(performer * = nullptr) { return true; }
	virtual bool commit() { return false; }
	void step() {
		for (bool settled = false; !settled;) settled = eval(), settled |= !commit();
	}
};

}  // namespace cxxrtl

// Yosys's cells. The letters after a name say how each operand is widened: unsigned or signed.
namespace cxxrtl_yosys {
using namespace cxxrtl;

template <size_t N> INLINE uint64_t u(value<N> a) { return a.word; }
template <size_t N> INLINE int64_t s(value<N> a) { return int64_t(a.word << (64 - N)) >> (64 - N); }
INLINE uint64_t left(uint64_t a, uint64_t by) { return by < 64 ? a << by : 0; }
INLINE uint64_t right(uint64_t a, uint64_t by) { return by < 64 ? a >> by : 0; }

#define UNARY(name, result) \
	template <size_t Y, size_t A> INLINE value<Y> name(value<A> a) { return value<Y>((result) & ones<Y>); }
#define BINARY(name, result) \
	template <size_t Y, size_t A, size_t B> INLINE value<Y> name(value<A> a, value<B> b) { return value<Y>((result) & ones<Y>); }
#define ARITHMETIC(uu, ss, sign) BINARY(uu, u(a) sign u(b)) BINARY(ss, uint64_t(s(a)) sign uint64_t(s(b)))
#define COMPARISON(name, sign) BINARY(name##_uu, u(a) sign u(b)) BINARY(name##_ss, s(a) sign s(b))

UNARY(logic_not, !u(a)) BINARY(logic_and, u(a) && u(b)) BINARY(logic_or, u(a) || u(b))
UNARY(reduce_and, u(a) == ones<A>) UNARY(reduce_or, !!u(a)) UNARY(reduce_bool, !!u(a))
UNARY(reduce_xor, __builtin_parityll(u(a)))
UNARY(pos_u, u(a)) UNARY(not_u, ~u(a)) UNARY(not_s, ~s(a)) UNARY(neg_u, -u(a)) UNARY(neg_s, -uint64_t(s(a)))
ARITHMETIC(add_uu, add_ss, +) ARITHMETIC(sub_uu, sub_ss, -) ARITHMETIC(mul_uu, mul_ss, *)
ARITHMETIC(and_uu, and_ss, &) ARITHMETIC(or_uu, or_ss, |) ARITHMETIC(xor_uu, xor_ss, ^)
COMPARISON(eq, ==) COMPARISON(ne, !=) COMPARISON(lt, <) COMPARISON(le, <=) COMPARISON(gt, >) COMPARISON(ge, >=)
BINARY(shl_uu, left(u(a), u(b))) BINARY(shl_su, left(s(a), u(b)))
BINARY(shr_uu, right(u(a), u(b))) BINARY(shift_uu, right(u(a), u(b)))
BINARY(sshr_su, s(a) >> (u(b) < 63 ? u(b) : 63))
// Amaranth asks for neither where the divisor is 0.
BINARY(divfloor_uu, u(b) ? u(a) / u(b) : 0) BINARY(modfloor_uu, u(b) ? u(a) % u(b) : 0)

}  // namespace cxxrtl_yosys

// A design fills its memories with these three. The standard headers would double a small one's time.
namespace cxxrtl_design::std {
template <class T, size_t N> const T *begin(const T (&words)[N]) { return words; }
template <class T, size_t N> const T *end(const T (&words)[N]) { return words + N; }
template <class T> void copy(const T *from, const T *end, T *to) { __builtin_memcpy(to, from, (end - from) * sizeof *to); }
}  // namespace cxxrtl_design::std
