// The thin loop around a design that CXXRTL generated. cxxrtl.py writes design.cc and ports.h.
#include <cxxrtl/cxxrtl.h>

// CXXRTL queues a write for each port in each cycle, even one that is not enabled.
template <size_t N> struct sparing_memory : cxxrtl::memory<N> {
	using cxxrtl::memory<N>::memory;
	void update(size_t index, const cxxrtl::value<N> &word, const cxxrtl::value<N> &mask, int priority) {
		if (mask) cxxrtl::memory<N>::update(index, word, mask, priority);
	}
};
#define memory sparing_memory
#include "design.cc"
#undef memory
#include "ports.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef TRACE
#include <cxxrtl/cxxrtl_vcd.h>
#endif

#ifdef _WIN32
#define EXPORT extern "C" __declspec(dllexport)
#else
#define EXPORT extern "C" __attribute__((visibility("default")))
#endif

// A value is 4 or 8 bytes, the lowest first.
struct Port {
	void *read, *write;
	bool wide;
	template <size_t N> Port(cxxrtl::value<N> &v) : read(&v), write(&v), wide(sizeof v > 4) {}
	template <size_t N> Port(cxxrtl::wire<N> &w) : read(&w.curr), write(&w.next), wide(sizeof w.curr > 4) {}
	bool registered() const { return read != write; }
	uint64_t load(const void *from) const {
		uint64_t value = 0;
		wide ? memcpy(&value, from, 8) : memcpy(&value, from, 4);
		return value;
	}
	uint64_t get() const { return load(read); }
	uint64_t given() const { return load(write); }
	void set(uint64_t value) { wide ? memcpy(write, &value, 8) : memcpy(write, &value, 4); }
};

// `Tape` in engine.py, with its ports' indices. A `clock` of 0, the design's own, steps every cycle.
struct Tape {
	uint64_t position, length, level, rested;
	uint64_t driven, heard, clock;
	uint8_t *bits;
};

struct Simulation {
	cxxrtl_design::p_top top;
	Port ports[PORT_COUNT]{PORTS};  // the clock comes first
	// One pass settles the design, so the pass for the falling edge can be left out.
	bool one_pass = false;
#ifdef TRACE
	cxxrtl::vcd_writer vcd;
	FILE *file = nullptr;
	uint64_t time = 0;
#endif

	// With these, a narrow design needs nothing of the C++ library.
	static void *operator new(size_t bytes) { return malloc(bytes); }
	static void operator delete(void *memory) { free(memory); }

	void edge(bool level) {
		ports[0].set(level);
		top.step();
#ifdef TRACE
		vcd.sample(time++ * 5);
		fwrite(vcd.buffer.data(), 1, vcd.buffer.size(), file);
		vcd.buffer.clear();
#endif
	}
	void settle() { top.step(); }

	// A cycle in two halves. After the first, the outputs are those just before the rising edge.
	void approach() {
		if (!one_pass) return edge(false);
		ports[0].set(1);
		top.eval();
		ports[0].set(0);  // so that `commit` remembers a low clock
	}
	// Flattened, it need not find out whether anything has changed.
	__attribute__((flatten, noinline)) void rise_at_once() {
		cxxrtl::observer nobody;
		top.commit(nobody);
	}
	void rise() { one_pass ? rise_at_once() : edge(true); }
};

EXPORT Simulation *create(const char *vcd_path) {
	auto *s = new Simulation;
#ifdef TRACE
	if (!(s->file = fopen(vcd_path, "wb"))) return delete s, nullptr;
	cxxrtl::debug_items items;
	s->top.debug_info(&items, nullptr, "top ");
	s->vcd.timescale(1, "ns");
	s->vcd.add_without_memories(items);
#else
	s->one_pass = s->top.eval();
#endif
	s->edge(false);
	return s;
}

EXPORT const char *ports() { return LISTING; }

EXPORT void destroy(Simulation *s) {
#ifdef TRACE
	fclose(s->file);
#endif
	delete s;
}

EXPORT void peek(Simulation *s, const uint64_t *ports, uint64_t count, uint64_t *values) {
	for (size_t n = 0; n < count; n++) values[n] = s->ports[ports[n]].get();
}

EXPORT void poke(Simulation *s, uint64_t port, uint64_t value) {
	s->ports[port].set(value);
	s->settle();
}

// Moves a tape on after a cycle. Gives whether it has just reached its end.
static bool wind(Simulation *s, Tape &tape) {
	bool hearing = true, driving = true;
	if (tape.clock) {
		uint64_t level = s->ports[tape.clock].get();
		hearing = level > tape.level, driving = level < tape.level;
		tape.rested = level == tape.level ? tape.rested + 1 : 0;
		tape.level = level;
	}
	if (tape.position == tape.length) return false;
	if (hearing) tape.bits[tape.position++] = s->ports[tape.heard].get();
	if (tape.position == tape.length) return true;
	if (driving) s->ports[tape.driven].set(tape.bits[tape.position]);
	return false;
}

// See `Simulation.run` in engine.py.
EXPORT uint64_t run(Simulation *s, uint64_t cycles, const uint64_t *watched, uint64_t count, Tape **tapes,
                    uint64_t tape_count) {
	uint64_t before[PORT_COUNT];
	peek(s, watched, count, before);
	// Only a register's output is up to date straight after the edge.
	bool hasty = s->one_pass;
	for (size_t n = 0; n < count; n++) hasty &= s->ports[watched[n]].registered();
	for (size_t n = 0; n < tape_count; n++)
		hasty &= s->ports[tapes[n]->clock ? tapes[n]->clock : tapes[n]->heard].registered();
	uint64_t cycle = 0;
	for (bool ended = false; cycle < cycles && !ended; cycle++) {
		if (hasty) s->approach(), s->rise();
		else s->edge(true), s->edge(false);
		for (size_t n = 0; n < count; n++) ended |= s->ports[watched[n]].get() != before[n];
		for (size_t n = 0; n < tape_count; n++) {
			Port &driven = s->ports[tapes[n]->driven];
			uint64_t level = driven.given();
			ended |= wind(s, *tapes[n]);
			if (!hasty && driven.given() != level) s->settle();
		}
	}
	if (hasty) s->settle();
	return cycle;
}

// See `Simulation.transfer` in engine.py. `state` holds the counts of sent, received and cycles.
EXPORT void transfer(Simulation *s, const uint64_t *ports, const uint64_t *inputs, uint64_t input_count,
                     uint64_t *outputs, uint64_t output_count, const uint8_t *stalls, uint64_t stall_count,
                     uint64_t limit, uint64_t *state) {
	Port &i_payload = s->ports[ports[0]], &i_valid = s->ports[ports[1]], &i_ready = s->ports[ports[2]];
	Port &o_payload = s->ports[ports[3]], &o_valid = s->ports[ports[4]], &o_ready = s->ports[ports[5]];
	uint64_t sent = 0, received = 0, cycle = 0, phase = 0;
	bool offering = false;
	for (; cycle < limit && (sent < input_count || received < output_count); cycle++) {
		uint8_t stall = stalls[phase];
		if (++phase == stall_count) phase = 0;
		offering = offering || (sent < input_count && !(stall & 1));
		bool accepting = received < output_count && !(stall & 2);
		i_valid.set(offering);
		i_payload.set(offering ? inputs[sent] : 0);
		o_ready.set(accepting);
		s->approach();
		if (offering && i_ready.get()) sent++, offering = false;
		if (accepting && o_valid.get()) outputs[received++] = o_payload.get();
		s->rise();
	}
	i_valid.set(0), o_ready.set(0);
	s->edge(false);
	state[0] = sent, state[1] = received, state[2] = cycle;
}
