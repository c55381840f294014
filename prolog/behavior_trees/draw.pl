:- module(bt_draw,
          [ print_tree/1,               % +Tree
            print_tree/2,               % +Tree, +Options
            print_trace/2,              % +Tree, +Ticks
            draw_tree/2,                % +Tree, +File
            draw_tree/3                 % +Tree, +File, +Options
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(error), [domain_error/2, must_be/2]).
:- use_module(library(lists), [member/2]).
:- use_module(library(option), [option/2]).
:- use_module(core/library_api, [checked_options/4]).
:- use_module(draw/dot, [write_dot/4]).
:- use_module(draw/graphviz, [render/4]).
:- use_module(draw/story, [print_story/2]).
:- use_module(draw/terminal, [print_shape/2, print_tick/3, terminal_colour/1]).
:- use_module(trace/shape, [shape_children/3, shape_node/3, shape_size/2, tree_shape/2]).
:- use_module(trace/ticks, [must_be_ticks/2, tick_shape/3]).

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

%!  print_tree(+Tree:tree) is det.
%!  print_tree(+Tree:tree, +Options:list) is det.
%
%   Prints Tree on the current output, one node a line. Options:
%
%     - tick(+Tick)
%       Show the order in which Tick visited the nodes, their bindings and statuses, its plans, and
%       what it changed and halted.
%     - ticks(+Ticks)
%       The same for each of a list.
%     - color(+Boolean)
%       By default there is colour only on a terminal.

print_tree(Tree) :-
    print_tree(Tree, []).

print_tree(Tree, Given) :-
    checked_options(print_tree_option, [tick, ticks, color], Given, Options),
    subject(Tree, Options, Shape, Ticks),
    (   option(color(Colour), Options)
    ->  must_be(boolean, Colour)
    ;   terminal_colour(Colour)
    ),
    (   Ticks == []
    ->  print_shape(Shape, Colour)
    ;   forall(member(Tick, Ticks), print_tick(Shape, Colour, Tick))
    ).

%!  print_trace(+Tree:tree, +Ticks:list) is det.
%
%   Prints what was new in each of Ticks: the actions that started, finished or were halted, with
%   their bindings and changes, the conditions that came to hold or ceased to, and new plans.

print_trace(Tree, Ticks) :-
    subject(Tree, [ticks(Ticks)], Shape, _),
    print_story(Shape, Ticks).

%!  draw_tree(+Tree:tree, +File:text) is det.
%!  draw_tree(+Tree:tree, +File:text, +Options:list) is det.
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
%   @error resource_error(picture_pixels) if a PNG would have to be shrunk too far to be read.

draw_tree(Tree, File) :-
    draw_tree(Tree, File, []).

draw_tree(Tree, File, Given) :-
    checked_options(draw_tree_option, [tick, ticks, direction], Given, Options),
    picture_format(File, Format),
    subject(Tree, Options, Shape, Ticks),
    must_fit(Format, Shape, Ticks),
    direction(Shape, Options, Direction),
    with_output_to(string(Dot), write_dot(Shape, Ticks, Direction, Size)),
    render(Dot, Size, Format, File).

subject(Tree, Options, Shape, Ticks) :-
    tree_shape(Tree, Shape),
    (   option(tick(Tick), Options)
    ->  Ticks = [Tick]
    ;   option(ticks(Ticks), Options)
    ->  true
    ;   Ticks = []
    ),
    must_be_ticks(Shape, Ticks).

picture_format(File, Format) :-
    must_be(text, File),
    file_name_extension(_, Extension, File),
    downcase_atom(Extension, Format),
    (   memberchk(Format, [svg, png, pdf, dot])
    ->  true
    ;   domain_error(picture_file, File)
    ).

must_fit(Format, Shape, Ticks) :-
    (   Ticks == []
    ->  shape_size(Shape, Nodes)
    ;   aggregate_all(sum(Size),
                      ( member(Tick, Ticks), tick_shape(Shape, Tick, Own), shape_size(Own, Size) ),
                      Nodes)
    ),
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
direction(Shape, _, Direction) :-
    aggregate_all(count, ( shape_node(Shape, Id, _), shape_children(Shape, Id, []) ),
                  Leaves),
    most_leaves_in_a_row(Most),
    (   Leaves =< Most
    ->  Direction = down
    ;   Direction = right
    ).

:- multifile prolog:error_message//1.

prolog:error_message(domain_error(picture_file, File)) -->
    [ 'Cannot draw to ~w: the name must end in .svg, .png, .pdf or .dot'-[File] ].
