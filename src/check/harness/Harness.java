package treegame;

import java.io.PrintStream;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.AbstractMap;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Runs a Java solution as LeetCode would. `../language/mod.rs` describes the input and the output.
 *
 * <p>The solution imports the nested classes with a star, so classes of its own take their place.
 * That is why its nodes are built by reflection.
 */
public final class Harness {
    public static class TreeNode {
        public int val;
        public TreeNode left;
        public TreeNode right;
        public TreeNode parent;

        public TreeNode() {}

        public TreeNode(int val) {
            this.val = val;
        }

        public TreeNode(int val, TreeNode left, TreeNode right) {
            this.val = val;
            this.left = left;
            this.right = right;
        }
    }

    public static class Node {
        public int val;
        public Node left;
        public Node right;
        public Node parent;

        public Node(int val) {
            this.val = val;
        }
    }

    public static class ListNode {
        public int val;
        public ListNode next;

        public ListNode() {}

        public ListNode(int val) {
            this.val = val;
        }

        public ListNode(int val, ListNode next) {
            this.val = val;
            this.next = next;
        }
    }

    /** Stands in for JavaFX's, which LeetCode provides. */
    public static class Pair<K, V> extends AbstractMap.SimpleImmutableEntry<K, V> {
        private static final long serialVersionUID = 1;

        public Pair(K key, V value) {
            super(key, value);
        }
    }

    private static final long STACK_BYTES = 32 << 20;
    private static final int SHOWN_FRAMES = 8;
    private static final PrintStream OUT = System.out;
    private static final String[] ARGUMENTS = System.getenv("TREEGAME_ARGUMENTS").split(" ");

    private final Map<Class<?>, Constructor<?>> constructors = new HashMap<>();
    private final Class<?> owner;
    private final Method solve;
    private final Class<?> nodeClass;
    private final Map<String, Field> fields = new HashMap<>();

    private Harness(String prefix) throws ReflectiveOperationException {
        String path = prefix + System.getenv("TREEGAME_FUNCTION").replace('.', '$');
        int end = path.lastIndexOf('$');
        owner = Class.forName(path.substring(0, end));
        solve = open(findMethod(path.substring(end + 1)));
        nodeClass = solve.getParameterTypes()[0];
        for (Class<?> type = nodeClass; type != null; type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                fields.putIfAbsent(field.getName(), field);
            }
        }
        if (!fields.containsKey("left") || !fields.containsKey("right")) {
            refuse("looked for left and right in " + nodeClass + ", and found " + fields.keySet());
        }
        // A class that cannot be made is to fail while loading.
        newOwner();
        make(nodeClass, 1);
    }

    public static void main(String[] arguments) {
        new Thread(null, () -> answerAll(arguments[0]), "solution", STACK_BYTES).start();
    }

    private static void answerAll(String prefix) {
        try {
            List<String> cases = Files.readAllLines(Paths.get("cases"));
            Harness harness = new Harness(prefix);
            say("ready");
            for (String line : cases) {
                say(harness.answer(Arrays.stream(line.split(" ")).mapToInt(Integer::parseInt).toArray()));
            }
        } catch (InvocationTargetException wrapper) {
            fail(wrapper.getCause());
        } catch (Throwable error) {
            fail(error);
        }
    }

    private Object answer(int[] numbers) throws ReflectiveOperationException {
        int n = numbers.length / 3;
        Object[] nodes = new Object[n + 1];
        for (int value = 1; value <= n; value++) {
            nodes[value] = make(nodeClass, value);
        }
        for (int value = 1; value <= n; value++) {
            set(nodes[value], "val", value);
            set(nodes[value], "left", nodes[numbers[3 * value - 1]]);
            set(nodes[value], "right", nodes[numbers[3 * value]]);
            set(nodes[value], "parent", nodes[numbers[3 * value + 1]]);
        }
        Map<String, Object> given = new HashMap<>();
        given.put("root", nodes[numbers[0]]);
        given.put("n", n);
        given.put("x", numbers[1]);
        given.put("opponentMove", nodes[numbers[1]]);
        Object result = solve.invoke(newOwner(), Arrays.stream(ARGUMENTS).map(given::get).toArray());
        for (int value = 1; value <= n; value++) {
            if (nodes[value] == result) {
                return value;
            }
        }
        return nodeClass.isInstance(result) ? "a node of another tree" : result;
    }

    /** Does nothing where the node has no such field, or one for something else. */
    private void set(Object node, String name, Object value) throws IllegalAccessException {
        Field field = fields.get(name);
        if (field != null && (name.equals("val") || field.getType().isInstance(node))) {
            open(field).set(node, value);
        }
    }

    private Object newOwner() throws ReflectiveOperationException {
        if (Modifier.isStatic(solve.getModifiers())) {
            return null;
        }
        if (constructor(owner).getParameterCount() > (isInner(owner) ? 1 : 0)) {
            refuse("looked for a constructor without parameters, and found " + constructor(owner));
        }
        return make(owner, 0);
    }

    /** Passes a constructor the value for a number, and null for a link. */
    private Object make(Class<?> type, int value) throws ReflectiveOperationException {
        Class<?>[] parameters = constructor(type).getParameterTypes();
        Object[] arguments = new Object[parameters.length];
        for (int place = 0; place < parameters.length; place++) {
            if (place == 0 && isInner(type)) {
                arguments[place] = make(parameters[place], 0);
            } else if (isNumber(parameters[place])) {
                arguments[place] = value;
            }
        }
        return constructor(type).newInstance(arguments);
    }

    /** The shortest. For a node, one that takes its value comes first. */
    private Constructor<?> constructor(Class<?> type) {
        Comparator<Constructor<?>> lacksValue = Comparator.comparing(
                it -> type == nodeClass && Arrays.stream(it.getParameterTypes()).noneMatch(Harness::isNumber));
        return constructors.computeIfAbsent(type, key -> open(
                Arrays.stream(type.getDeclaredConstructors())
                        .filter(it -> !it.isSynthetic())
                        .min(lacksValue.thenComparing(Constructor::getParameterCount))
                        .get()));
    }

    private static boolean isNumber(Class<?> type) {
        return type == int.class || type == long.class || type.isAssignableFrom(Integer.class);
    }

    private static boolean isInner(Class<?> type) {
        return type.isMemberClass() && !Modifier.isStatic(type.getModifiers());
    }

    private Method findMethod(String name) {
        for (Class<?> type = owner; type != null; type = type.getSuperclass()) {
            for (Method method : type.getDeclaredMethods()) {
                if (method.getName().equals(name) && !method.isBridge() && takesArguments(method)) {
                    return method;
                }
            }
        }
        refuse("looked for " + name + "(" + String.join(", ", ARGUMENTS) + ") in " + owner
                + ", and found it with other types");
        return null;
    }

    private static boolean takesArguments(Method method) {
        Class<?>[] types = method.getParameterTypes();
        boolean fits = types.length == ARGUMENTS.length;
        for (int place = 0; fits && place < types.length; place++) {
            fits = isNumber(types[place]) == ARGUMENTS[place].matches("n|x");
        }
        return fits;
    }

    private static <T extends AccessibleObject> T open(T member) {
        member.setAccessible(true);
        return member;
    }

    private static void say(Object text) {
        OUT.print("\n@treegame " + text + "\n");
        OUT.flush();
    }

    private static void refuse(String why) {
        OUT.println("\nerror: " + why);
        Runtime.getRuntime().halt(1);
    }

    private static void fail(Throwable error) {
        error.setStackTrace(
                Arrays.stream(error.getStackTrace())
                        .filter(frame -> !frame.getClassName().matches("(java|jdk|sun|treegame)\\..*"))
                        .limit(SHOWN_FRAMES)
                        .toArray(StackTraceElement[]::new));
        OUT.println();
        error.printStackTrace(OUT);
        OUT.flush();
        Runtime.getRuntime().halt(1);
    }
}
