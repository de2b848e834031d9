"""The two fused kernels of an LSTM's cell, which torch has for GPUs alone."""

import torch


def cell(of_input, of_hidden, old_state, input_bias, hidden_bias):
    entry, keep, candidate, output = (of_input + of_hidden + input_bias + hidden_bias).chunk(4, dim=1)
    gates = [entry.sigmoid(), keep.sigmoid(), candidate.tanh(), output.sigmoid()]
    entry, keep, candidate, output = gates
    state = keep * old_state + entry * candidate
    return output * state.tanh(), state, torch.cat(gates, dim=1)


def cell_backward(to_hidden, to_state, old_state, state, gates, has_bias):
    entry, keep, candidate, output = gates.chunk(4, dim=1)
    to_hidden = 0 if to_hidden is None else to_hidden
    to_state = 0 if to_state is None else to_state
    to_state = to_state + to_hidden * output * (1 - state.tanh() ** 2)
    to_each_gate = [
        to_state * candidate * entry * (1 - entry),
        to_state * old_state * keep * (1 - keep),
        to_state * entry * (1 - candidate**2),
        to_hidden * state.tanh() * output * (1 - output),
    ]
    to_gates = torch.cat(to_each_gate, dim=1)
    return to_gates, to_state * keep, to_gates.sum(0)


KERNELS = {"_thnn_fused_lstm_cell": cell, "_thnn_fused_lstm_cell_backward_impl": cell_backward}
