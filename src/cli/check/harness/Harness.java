package treegame;

import java.io.PrintStream;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Runs a Java solution as LeetCode would. `../program.rs` describes the input and the output.
 *
 * <p>The solution imports the nested classes with a star, so classes of its own take their place.
 * That is why its nodes are built by reflection.
 */
public final class Harness {
    public static class TreeNode {
        public int val;
        public TreeNode left;
        public TreeNode right;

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

    private final Constructor<?> newSolution;
    private final Method solve;
    private final Constructor<?> newNode;
    private final Field[] sides;

    private Harness() throws ReflectiveOperationException {
        Class<?> solution = Class.forName("Solution");
        newSolution = open(solution.getDeclaredConstructor());
        solve = open(findMethod(solution));
        Class<?> node = solve.getParameterTypes()[0];
        newNode = open(node.getDeclaredConstructor(int.class));
        sides = new Field[] {open(node.getDeclaredField("left")), open(node.getDeclaredField("right"))};
    }

    public static void main(String[] arguments) {
        new Thread(null, Harness::answerAll, "solution", STACK_BYTES).start();
    }

    private static void answerAll() {
        try {
            List<String> cases = Files.readAllLines(Paths.get("cases"));
            Harness harness = new Harness();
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
        Object root = build(Arrays.copyOfRange(numbers, 2, numbers.length));
        return solve.invoke(newSolution.newInstance(), root, numbers[0], numbers[1]);
    }

    private Object build(int[] values) throws ReflectiveOperationException {
        List<Object> nodes = new ArrayList<>();
        nodes.add(newNode.newInstance(values[0]));
        for (int place = 0; place + 1 < values.length; place++) {
            if (values[place + 1] != 0) {
                Object node = newNode.newInstance(values[place + 1]);
                sides[place % 2].set(nodes.get(place / 2), node);
                nodes.add(node);
            }
        }
        return nodes.get(0);
    }

    private static Method findMethod(Class<?> solution) throws NoSuchMethodException {
        for (Method method : solution.getDeclaredMethods()) {
            if (method.getName().equals("btreeGameWinningMove") && method.getParameterCount() == 3) {
                return method;
            }
        }
        throw new NoSuchMethodException("Solution.btreeGameWinningMove(TreeNode, int, int)");
    }

    private static <T extends AccessibleObject> T open(T member) {
        member.setAccessible(true);
        return member;
    }

    private static void say(Object text) {
        OUT.print("\n@treegame " + text + "\n");
        OUT.flush();
    }

    private static void fail(Throwable error) {
        error.setStackTrace(
                Arrays.stream(error.getStackTrace())
                        .filter(frame -> "solution.java".equals(frame.getFileName()))
                        .limit(SHOWN_FRAMES)
                        .toArray(StackTraceElement[]::new));
        OUT.println();
        error.printStackTrace(OUT);
        OUT.flush();
        Runtime.getRuntime().halt(1);
    }
}
