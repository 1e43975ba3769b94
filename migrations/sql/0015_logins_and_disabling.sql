CREATE TABLE `login_requests` (
	`id` text PRIMARY KEY NOT NULL,
	`code` text NOT NULL,
	`secret_hash` text NOT NULL,
	`label` text NOT NULL,
	`address` text NOT NULL,
	`status` text NOT NULL,
	`decision_key` text,
	`created_at` text NOT NULL,
	`expires_at` text NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `login_requests_code_unique` ON `login_requests` (`code`);--> statement-breakpoint
CREATE UNIQUE INDEX `login_requests_secret_hash_unique` ON `login_requests` (`secret_hash`);--> statement-breakpoint
CREATE INDEX `login_requests_by_address` ON `login_requests` (`address`,`expires_at`);--> statement-breakpoint
ALTER TABLE `accounts` ADD `disabled_at` text;--> statement-breakpoint
ALTER TABLE `api_keys` ADD `is_login` integer DEFAULT false NOT NULL;