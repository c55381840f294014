:- module(viewer_page,
          [ replay/2,                   % +Tree, +Ticks
            texts/2,                    % +Selector, -Texts
            shows/2,                    % +Selector, +Texts
            says/2,                     % +Selector, +Part
            comes_to_say/2,             % +Selector, +Part
            paints/1,                   % +Paints
            at_tick/1,                  % +Number
            comes_to_tick/1,            % +Number
            select_node/1,              % +Id
            ringed/1,                   % +Ids
            find/1,                     % +Text
            in_view/1,                  % +Selector
            no_errors/0,
            counter/0
          ]).
:- use_module('../../../prolog/behavior_trees').
:- use_module('../../../prolog/behavior_trees/viewer').
:- use_module(browser).
:- use_module(trace_tools, [scratch_file/2]).

/** <module> What the viewer's tests do on its page, and assert of it
*/

replay(Tree, Ticks) :-
    scratch_file(html, File),
    save_viewer(Tree, Ticks, File),
    uri_file_name(URL, File),
    visit(URL).

texts(Selector, Texts) :-
    format(string(Code), "[...document.querySelectorAll(`~w`)].map(e => e.textContent)",
           [Selector]),
    js(Code, Texts).

shows(Selector, Expected) :-
    texts(Selector, Texts),
    assertion(Texts == Expected).

says(Selector, Part) :-
    texts(Selector, Texts),
    assertion(( member(Text, Texts), sub_string(Text, _, _, _, Part) )).

comes_to_say(Selector, Part) :-
    format(string(Code), "document.querySelector(`~w`).textContent.includes(`~w`)",
           [Selector, Part]),
    eventually(Code).

paints(Expected) :-
    js("[...document.querySelectorAll('.node')].map(e => e.dataset.paint).join(' ')", Paints),
    assertion(Paints == Expected).

at_tick(Expected) :-
    js("Number($('number').value)", Number),
    assertion(Number == Expected).

comes_to_tick(Number) :-
    format(string(Code), "$('number').value === '~d'", [Number]),
    eventually(Code).

select_node(Id) :-
    format(string(Selector), '[data-node="~d"] .shape', [Id]),
    click(Selector).

ringed(Expected) :-
    js("[...document.querySelectorAll('.decider')].map(e => Number(e.dataset.node))", Ids),
    assertion(Ids == Expected).

% Leaves the focus in the search box.
find(Text) :-
    js("$('search').select()", _),
    devtools('Input.insertText', _{text:Text}, _).

% The element is what a press on its middle would hit.
in_view(Selector) :-
    centre(Selector, X-Y),
    format(string(Code), "document.querySelector(`~w`).contains(document.elementFromPoint(~w, ~w))",
           [Selector, X, Y]),
    js(Code, Seen),
    assertion(Selector-Seen == Selector-true).

no_errors :-
    page_errors(Errors),
    assertion(Errors == []).

counter :-
    define_tree(t, update([n := n + 1]), [blackboard([var(n, integer, 0)])]).
