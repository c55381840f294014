:- module(bt_draw,
          [ print_tree/1,               % +Tree
            print_tree/2,               % +Tree, +Options
            draw_tree/2,                % +Tree, +File
            draw_tree/3                 % +Tree, +File, +Options
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(error), [domain_error/2, must_be/2]).
:- use_module(library(lists), [member/2]).
:- use_module(library(option), [option/2]).
:- use_module(core/library_api, [checked_options/4]).
:- use_module(draw/dot, [write_dot/3]).
:- use_module(draw/graphviz, [render/3]).
:- use_module(draw/terminal, [print_outline/2, print_tick/3, terminal_colour/1]).
:- use_module(draw/text, [with_variable_names/2]).
:- use_module(trace/outline, [outline_children/3, outline_node/3, outline_size/2, tree_outline/2]).
:- use_module(trace/ticks, [must_be_ticks/2]).

/** <module> Pictures of trees and of their ticks

```
?- define_tree(meal, selector([condition(hungry), condition(battery_ok), action(eat)])),
   print_tree(meal),
   draw_tree(meal, 'meal.svg').

?- with_trace(meal, tick(meal, _), Ticks),
   draw_tree(meal, 'tick.png', [ticks(Ticks)]).
```

A Tree is a tree's name, an agent, or the tree that load_trace/3 gives. Ticks come from
library(behavior_trees/trace), or are a counterexample from library(behavior_trees/verify).
*/

:- predicate_options(print_tree/2, 2, [tick(compound), ticks(list), color(boolean)]).
:- predicate_options(draw_tree/3, 3,
                     [tick(compound), ticks(list), direction(oneof([down, right]))]).

most_nodes_for_graphviz(10_000).
most_leaves_in_a_row(10).

%!  print_tree(+Tree) is det.
%!  print_tree(+Tree, +Options:list) is det.
%
%   Prints Tree on the current output, one node a line. Options:
%
%     - tick(+Tick)
%       Show the order in which Tick visited the nodes, their statuses and the blackboard's changes.
%     - ticks(+Ticks)
%       The same for each of a list.
%     - color(+Boolean)
%       By default there is colour only on a terminal.

print_tree(Tree) :-
    print_tree(Tree, []).

print_tree(Tree, Given) :-
    checked_options(print_tree_option, [tick, ticks, color], Given, Options),
    subject(Tree, Options, Outline, Ticks),
    (   option(color(Colour), Options)
    ->  must_be(boolean, Colour)
    ;   terminal_colour(Colour)
    ),
    (   Ticks == []
    ->  print_outline(Outline, Colour)
    ;   forall(member(Tick, Ticks), print_tick(Outline, Colour, Tick))
    ).

%!  draw_tree(+Tree, +File) is det.
%!  draw_tree(+Tree, +File, +Options:list) is det.
%
%   Draws Tree in File, whose extension is `svg`, `png`, `pdf` or `dot`. Options:
%
%     - tick(+Tick)
%       Colour the nodes by their status in Tick, number them, and grey those that it skipped.
%     - ticks(+Ticks)
%       The same for each of a list, side by side.
%     - direction(+Direction)
%       The tree grows `down`, the default up to ten leaves, or to the `right`.
%
%   @error existence_error(program, dot) if the format needs Graphviz and it is not installed.
%   @error resource_error(picture_nodes) if Graphviz would have to paint over 10,000 nodes.

draw_tree(Tree, File) :-
    draw_tree(Tree, File, []).

draw_tree(Tree, File, Given) :-
    checked_options(draw_tree_option, [tick, ticks, direction], Given, Options),
    picture_format(File, Format),
    subject(Tree, Options, Outline, Ticks),
    must_fit(Format, Outline, Ticks),
    direction(Outline, Options, Direction),
    with_output_to(string(Dot), write_dot(Outline, Ticks, Direction)),
    render(Dot, Format, File).

subject(Tree, Options, Outline, Ticks) :-
    tree_outline(Tree, Unnamed),
    with_variable_names(Unnamed, Outline),
    (   option(tick(Tick), Options)
    ->  Ticks = [Tick]
    ;   option(ticks(Ticks), Options)
    ->  true
    ;   Ticks = []
    ),
    must_be_ticks(Outline, Ticks).

picture_format(File, Format) :-
    must_be(text, File),
    file_name_extension(_, Extension, File),
    downcase_atom(Extension, Format),
    (   memberchk(Format, [svg, png, pdf, dot])
    ->  true
    ;   domain_error(picture_file, File)
    ).

must_fit(Format, Outline, Ticks) :-
    outline_size(Outline, Size),
    length(Ticks, Copies),
    Nodes is Size * max(1, Copies),
    most_nodes_for_graphviz(Most),
    (   ( Format == dot ; Nodes =< Most )
    ->  true
    ;   format(atom(Advice), '~D nodes, and the limit is ~D: use the viewer, or a .dot file',
               [Nodes, Most]),
        throw(error(resource_error(picture_nodes), context(draw_tree/3, Advice)))
    ).

direction(_, Options, Direction) :-
    option(direction(Direction), Options),
    !,
    must_be(atom, Direction),
    (   memberchk(Direction, [down, right])
    ->  true
    ;   domain_error(oneof([down, right]), Direction)
    ).
direction(Outline, _, Direction) :-
    aggregate_all(count, ( outline_node(Outline, Id, _), outline_children(Outline, Id, []) ),
                  Leaves),
    most_leaves_in_a_row(Most),
    (   Leaves =< Most
    ->  Direction = down
    ;   Direction = right
    ).

:- multifile prolog:error_message//1.

prolog:error_message(domain_error(picture_file, File)) -->
    [ 'Cannot draw to ~w: the name must end in .svg, .png, .pdf or .dot'-[File] ].
