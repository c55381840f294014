:- module(bt_draw_palette,
          [ paint/4                     % ?Paint, ?Fill, ?Line, ?Sign
          ]).
:- encoding(utf8).

/** <module> The colours that pictures and the viewer share
*/

%!  paint(?Paint:atom, ?Fill:atom, ?Line:atom, ?Sign:atom) is nondet.
%
%   Paint is a class of node, or what happened to a node in a tick.

paint(composite, '#cfe2ff', '#2f62c4', '').
paint(decorator, '#e6d6fb', '#7a45c2', '').
paint(condition, '#fff3b0', '#a88500', '').
paint(action,    '#cdefd0', '#2c8442', '').
paint(success,   '#c4edcd', '#1c7c3b', '✓').
paint(failure,   '#fcd2d2', '#c5303a', '✗').
paint(running,   '#ffe2a8', '#b06300', '▸').
paint(halted,    '#d9dee8', '#556277', '■').
paint(error,     '#f6cdf0', '#a1218e', '!').
paint(entered,   '#dbe6ff', '#2557d6', '…').
paint(skipped,   '#f2f3f5', '#b9bfc9', '').
