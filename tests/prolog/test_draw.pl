:- module(test_draw, []).
:- encoding(utf8).
:- use_module(library(plunit)).
:- use_module(library(sgml), [load_xml/3]).
:- use_module(library(xpath)).
:- use_module('../../prolog/behavior_trees').
:- use_module('../../prolog/behavior_trees/draw').
:- use_module('../../prolog/behavior_trees/draw/layout').
:- use_module('../../prolog/behavior_trees/draw/text').
:- use_module('../../prolog/behavior_trees/trace/shape').
:- use_module(support/rounds).
:- use_module(support/trace_cases).

printed(Tree, Options, Lines) :-
    printed_lines(print_tree(Tree, Options), Lines).

graphviz_available :-
    (   getenv('CI', _)
    ->  true
    ;   absolute_file_name(path(dot), _, [access(execute), file_errors(fail)])
    ).

drawn(Tree, Options, Svg) :-
    scratch_file(svg, File),
    draw_tree(Tree, File, Options),
    load_xml(File, Svg, [space(preserve), ignore_doctype(true), max_errors(1)]).

group(Svg, Name, Group) :-
    xpath(Svg, //g(@class=node), Group),
    xpath_chk(Group, title(text), Name),
    !.

words(Svg, Name, Words) :-
    group(Svg, Name, Group),
    findall(Word, xpath(Group, text(text), Word), Words).

shape(Svg, Name, Shape-Fill) :-
    group(Svg, Name, element(_, _, Content)),
    member(element(Shape, Attributes, _), Content),
    memberchk(fill=Fill, Attributes),
    !.

random_tree(Depth, Tree) :-
    (   ( Depth =:= 0 ; maybe(0.3) )
    ->  Tree = action(a)
    ;   random_between(1, 4, Count),
        Deeper is Depth - 1,
        length(Children, Count),
        maplist(random_tree(Deeper), Children),
        Tree = sequence(Children)
    ).

:- begin_tests(print_tree).

test(shows_names_parameters_and_shared_variables) :-
    define_tree(fetch(X), inverter(action(grab(X)))),
    define_tree(t, parallel(quorum(1, 2), with_true_memory,
                            [ sequence([condition(sees(E)), named(get, insert(fetch(E)))]),
                              wait(2)
                            ])),
    printed(t, [], Lines),
    assertion(Lines == [ "⇉ parallel(quorum(1, 2), with_true_memory)",
                         "├── → sequence",
                         "│   ├── condition(sees(A))",
                         "│   └── ¬ get: insert(fetch(A)): inverter",
                         "│       └── action(grab(A))",
                         "└── wait(2)"
                       ]).

test(a_tick_has_order_and_statuses_and_no_colour_off_a_terminal) :-
    meal_ticks([Tick|_]),
    printed(meal, [tick(Tick)], Lines),
    assertion(Lines == [ "Tick 1: success",
                         "1  SUCCESS  ? selector",
                         "2  FAILURE  ├── condition(hungry)",
                         "3  SUCCESS  ├── condition(battery_ok)",
                         "   skipped  └── action(eat)"
                       ]).

test(colour_can_be_asked_for) :-
    meal_ticks([Tick|_]),
    printed(meal, [tick(Tick), color(true)], [_, _, Line|_]),
    once(sub_string(Line, _, _, _, "\e[31mcondition(hungry)\e[0m")).

test(repeated_visits_and_halts) :-
    define_tree(t, parallel(success_on_one, [action(slow), repeat(2, repeat(2, action(a)))])),
    script(slow, [running]),
    traced(t, 1, Ticks),
    printed(t, [ticks(Ticks)], [_, _|Lines]),
    assertion(Lines == [ "   2  RUNNING, HALTED  ├── action(slow)",
                         "   3          SUCCESS  └── repeat(2)",
                         " 4,7          SUCCESS      └── repeat(2)",
                         "5 ×4          SUCCESS          └── action(a)",
                         "  slow is halted: parallel(success_on_one) dropped it"
                       ]).

test(a_counterexample_shows_its_loop_and_unknown_events_pass) :-
    define_tree(t, action(a)),
    printed(t, [tick(tick(7, success, [loop_start, choice(1), news]))], [Heading|_]),
    assertion(Heading == "Tick 7: success (the loop starts here)").

test(a_long_array_shows_the_elements_that_changed) :-
    define_tree(t, update([nth0(17, seen) := 5]), [blackboard([var(seen, array(40, integer), 0)])]),
    traced(t, 1, Ticks),
    printed(t, [ticks(Ticks)], Lines),
    assertion(last(Lines, "  seen[17]: 0 → 5")).

test(a_tree_at_the_depth_limit) :-
    numlist(2, 1000, Levels),
    foldl([_, Child, inverter(Child)]>>true, Levels, action(a), Root),
    define_tree(t, Root),
    printed(t, [], Lines),
    assertion(length(Lines, 1000)).

test(terms_read_back_as_they_were,
     forall(member(Term, [ (a := 1 - (2 - 3) * -4), (\+ a, b ; c -> d), - (1), -(-(a)), 1 - -1,
                           f((a, b), [x = {k}, (p :- q)]), [a|b], 2 ** (3 ^ 4), 'A b'("s", []),
                           (+) + (*), \+ (a, b), a:b:c, f(), \ 5 /\ 3
                         ]))) :-
    term_text(Term, Text),
    term_string(Read, Text),
    assertion(Read == Term).

test(tick_of_another_tree, error(domain_error(trace_event, enter(3)))) :-
    meal_ticks(Ticks),
    define_tree(t, inverter(action(a))),
    print_tree(t, [ticks(Ticks)]).

test(not_a_tick, error(type_error(tick, 3))) :-
    meal_ticks(_),
    print_tree(meal, [tick(3)]).

test(unknown_tree, error(existence_error(_, nowhere))) :-
    print_tree(nowhere).

:- end_tests(print_tree).

:- begin_tests(layout).

test(nodes_keep_their_order_and_never_overlap) :-
    set_random(seed(5)),
    rounds(30, Rounds),
    forall(( between(1, Rounds, _), member(Direction, [down, right]) ),
           assertion(tidy(Direction))).

tidy(Direction) :-
    random_tree(3, Root),
    define_tree(t, Root),
    tree_shape(t, Shape),
    findall(W-H,
            ( shape_node(Shape, _, _), random_between(9, 300, W), random_between(9, 90, H) ),
            List),
    tree_layout(Shape, List, Direction, BoxList, Width-Height),
    Boxes =.. [boxes|BoxList],
    forall(arg(_, Boxes, box(X, Y, W, H, _)),
           ( abs(2*X - Width) + W =< Width + 0.01, abs(2*Y - Height) + H =< Height + 0.01 )),
    forall(( arg(I, Boxes, box(X1, Y1, W1, H1, _)), arg(J, Boxes, box(X2, Y2, W2, H2, _)), I < J ),
           ( 2 * abs(X1 - X2) > W1 + W2 ; 2 * abs(Y1 - Y2) > H1 + H2 )),
    ( Direction == down -> Axis = 1 ; Axis = 2 ),
    forall(( shape_node(Shape, Id, _), shape_children(Shape, Id, Ids), nextto(A, B, Ids) ),
           ( arg(A, Boxes, BoxA), arg(B, Boxes, BoxB),
             arg(Axis, BoxA, AtA), arg(Axis, BoxB, AtB), AtA < AtB
           )).

:- end_tests(layout).

:- begin_tests(draw_tree, [condition(graphviz_available)]).

test(each_class_has_its_shape_and_colour) :-
    define_tree(t, parallel(success_on_all, with_partial_memory,
                            [inverter(condition(c)), action(a)])),
    drawn(t, [], Svg),
    maplist(shape(Svg), [n0_1, n0_2, n0_3, n0_4], Shapes),
    assertion(Shapes == [path-'#cfe2ff', path-'#e6d6fb', ellipse-'#fff3b0', polygon-'#cdefd0']),
    assertion(words(Svg, n0_1, ['⇉', 'success_on_all, partial memory'])),
    assertion(words(Svg, n0_2, ['¬'])).

test(three_ticks_side_by_side) :-
    meal_ticks(Ticks),
    drawn(meal, [ticks(Ticks)], Svg),
    maplist(words(Svg), [n0_3, order0_3, n1_3, n2_4, order2_4, frame2], Words),
    assertion(Words = [ [battery_ok, 'SUCCESS'], ['3'], [battery_ok], [eat, 'RUNNING'], ['4'],
                        [_, 'Tick 3: running'|_]
                      ]),
    assertion(\+ group(Svg, order1_3, _)),
    maplist(shape(Svg), [n0_2, n0_3, n0_4, n2_4], Shapes),
    assertion(Shapes = [_-'#fcd2d2', _-'#c4edcd', _-'#f2f3f5', _-'#ffe2a8']).

test(the_order_is_at_the_top_right) :-
    meal_ticks([Tick|_]),
    drawn(meal, [tick(Tick)], Svg),
    findall(X-Y, ( member(Name, [n0_2, order0_2]), group(Svg, Name, Group),
                   xpath_chk(Group, ellipse(@cx(number)), X),
                   xpath_chk(Group, ellipse(@cy(number)), Y)
                 ),
            [NodeX-NodeY, OrderX-OrderY]),
    assertion(( OrderX > NodeX + 20, OrderY < NodeY - 10 )).

test(awkward_names_stay_text) :-
    awkward_tree(Ticks),
    once(current_tree(awkward(Name), _)),
    drawn(awkward(Name), [ticks(Ticks)], Svg),
    forall(awkward_name(_, Shown), assertion(xpath_chk(Svg, //text(text), Shown))),
    assertion(\+ xpath(Svg, //script, _)).

test(ports_and_statements_get_a_line_each) :-
    define_tree(t, custom('Recovery'([retries=6]),
                          [ action('Spin'([spin_dist='1.57', out={k}])),
                            update([x := x + 1, x := max(0, x - 2)], running)
                          ]),
                [blackboard([var(x, integer, 0)])]),
    drawn(t, [], Svg),
    maplist(words(Svg), [n0_1, n0_2, n0_3], Words),
    assertion(Words == [ ['Recovery', 'retries = 6'], ['Spin', 'spin_dist = \'1.57\'', 'out = {k}'],
                         ['x := x + 1', 'x := max(0, x - 2)', 'returns running']
                       ]).

test(a_huge_leaf_stays_small) :-
    numlist(1, 20000, Numbers),
    define_tree(t, action(visit(Numbers))),
    drawn(t, [], Svg),
    words(Svg, n0_1, Words),
    assertion(( length(Words, 9), last(Words, '…') )).

test(a_row_may_be_only_a_bracket) :-
    define_tree(t, action([abcdefghijklmnopqrstuvwxyzabcdefg])),
    drawn(t, [], Svg),
    words(Svg, n0_1, Words),
    assertion(last(Words, ']')).

test(a_png_that_could_not_be_read_is_refused, error(resource_error(picture_pixels))) :-
    findall(action(go(I)), between(1, 1000, I), Leaves),
    define_tree(t, sequence(Leaves)),
    scratch_file(png, File),
    draw_tree(t, File).

test(formats, forall(member(Extension-Start, [png-"\x89\PNG", 'PDF'-"%PDF", dot-"digr"]))) :-
    meal_ticks(_),
    scratch_file(Extension, File),
    draw_tree(meal, File),
    setup_call_cleanup(open(File, read, In, [type(binary)]), read_string(In, 4, Found), close(In)),
    assertion(Found == Start).

:- end_tests(draw_tree).

:- begin_tests(draw_tree_errors).

test(only_a_dot_file_can_be_drawn_without_graphviz,
     [setup(getenv('PATH', Path)), cleanup(setenv('PATH', Path))]) :-
    meal_ticks(_),
    maplist(scratch_file, [dot, svg], [Dot, Svg]),
    setenv('PATH', '/nonexistent'),
    draw_tree(meal, Dot),
    assertion(\+ size_file(Dot, 0)),
    catch(draw_tree(meal, Svg), Error, true),
    message_text(Error, Message),
    assertion(sub_string(Message, _, _, _, "apt install graphviz")).

% What Graphviz says without the plugin.
test(a_missing_plugin_is_named, [setup(getenv('PATH', Path)), cleanup(setenv('PATH', Path))]) :-
    meal_ticks(_),
    tmp_file(programs, Directory),
    directory_file_path(Directory, dot, Program),
    scratch_file(svg, Svg),
    setup_call_cleanup(
        make_directory(Directory),
        ( save_text(Program, "#!/bin/sh\necho 'Layout type: \"nop2\" not recognized' >&2; exit 1"),
          chmod(Program, +x),
          setenv('PATH', Directory),
          catch(draw_tree(meal, Svg), Error, true)
        ),
        delete_directory_and_contents(Directory)),
    message_text(Error, Message),
    assertion(sub_string(Message, _, _, _, "libgvplugin-neato-layout8")).

message_text(Error, Message) :-
    phrase(prolog:translate_message(Error), Lines),
    with_output_to(string(Message), print_message_lines(current_output, '', Lines)).

test(unknown_format, error(domain_error(picture_file, 'tree.gif'))) :-
    meal_ticks(_),
    draw_tree(meal, 'tree.gif').

test(misspelt_option, error(domain_error(draw_tree_option, tik(_)))) :-
    draw_tree(meal, 'tree.dot', [tik(1)]).

test(too_many_nodes, error(resource_error(picture_nodes))) :-
    meal_ticks(_),
    traced(meal, 2501, Ticks),
    draw_tree(meal, 'tree.svg', [ticks(Ticks)]).

:- end_tests(draw_tree_errors).
